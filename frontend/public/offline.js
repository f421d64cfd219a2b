// The offline page stands at the address that was asked for, and reloads that address once the
// server answers.

const RETRY_MS = 2000;

async function retry() {
  const response = document.hidden ? undefined : await fetch("/healthz", { redirect: "manual", signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  // A redirect comes from a proxy that wants a sign-in of its own, as Cloudflare Access does.
  if (response?.ok || response?.type === "opaqueredirect") location.reload();
  else setTimeout(retry, RETRY_MS);
}
if (location.pathname !== "/offline") setTimeout(retry, RETRY_MS);
