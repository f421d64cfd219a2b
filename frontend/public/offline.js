// The offline page stands at the address that was asked for, and loads that once the server answers.

const RETRY_MS = 2000;

async function retry() {
  const response = document.hidden ? undefined : await fetch("/healthz", { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  if (response?.ok) location.reload();
  else setTimeout(retry, RETRY_MS);
}
if (location.pathname !== "/offline") setTimeout(retry, RETRY_MS);
