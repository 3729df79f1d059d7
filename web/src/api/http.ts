// Requests to the server, under the browser's session.

const proofKey = 'cubekiln.proof';
const endedKey = 'cubekiln.ended';
const maxAnswerBytes = 128 << 20;

let proof = localStorage.getItem(proofKey);

// Another tab has logged in or out.
addEventListener('storage', (event) => {
  if (event.key === proofKey && event.newValue !== proof) location.reload();
});

export const hasSession = (): boolean => proof !== null;

/** Whether this tab's last session was ended by the server. */
export const wasLoggedOut = (): boolean => sessionStorage.getItem(endedKey) !== null;

export function keepSession(csrfToken: string): void {
  proof = csrfToken;
  localStorage.setItem(proofKey, proof);
  sessionStorage.removeItem(endedKey);
}

/** Loads the page anew, so that nothing of one user stays in memory for the next. */
export function dropSession(): void {
  if (localStorage.getItem(proofKey) === proof) localStorage.removeItem(proofKey);
  location.reload();
}

export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

async function errorOf(response: Response): Promise<HttpError> {
  const type = response.headers.get('Content-Type') ?? '';
  let message: string | undefined;
  if (type.startsWith('text/plain')) message = await response.text();
  if (type.includes('json')) message = ((await response.json()) as { error?: { message?: string } }).error?.message;
  return new HttpError(response.status, message?.trim() || `The server answered with status ${response.status}.`);
}

/** Fails unless the status is one of success. The path is relative to the page. */
export async function request(path: string, init: RequestInit, contentType: string): Promise<Response> {
  const headers = { 'Content-Type': contentType, ...(proof !== null && { 'X-CSRF-Token': proof }) };
  const response = await fetch(path, { ...init, headers }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new Error('The server cannot be reached.');
  });
  if (response.status === 401 && proof !== null) {
    sessionStorage.setItem(endedKey, '');
    dropSession();
  }
  if (!response.ok) throw await errorOf(response);
  return response;
}

/** The text of a body, as it arrives. */
export async function* piecesOf(response: Response): AsyncGenerator<string> {
  const reader = response.body?.getReader();
  if (!reader) return;
  const decoder = new TextDecoder();
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      yield decoder.decode(piece.value, { stream: true });
    }
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

export async function textOf(response: Response): Promise<string> {
  let text = '';
  for await (const piece of piecesOf(response)) {
    text += piece;
    if (text.length <= maxAnswerBytes) continue;
    throw new Error(`The answer is larger than the console's limit of ${maxAnswerBytes >> 20} MiB. Ask for less.`);
  }
  return text;
}

/** A call of the REST interface. */
export async function rest<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const response = await request(`api/${path}`, { method, signal, body: JSON.stringify(body) }, 'application/json');
  return (response.status === 204 ? undefined : await response.json()) as T;
}
