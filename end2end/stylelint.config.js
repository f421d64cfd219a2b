export default {
  extends: "stylelint-config-recommended",
  // The sheets are ordered by component, and the rule would have them ordered by selector.
  rules: { "no-descending-specificity": null },
};
