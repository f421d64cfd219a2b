// For all JavaScript and TypeScript in the repository: `npm run lint` runs it from the root.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target/", "end2end/test-results/", "end2end/playwright-report/"] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { ignores: ["frontend/public/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["frontend/public/**"], languageOptions: { globals: { ...globals.browser, ...globals.serviceworker } } },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
];
