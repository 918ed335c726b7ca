/**
 * In UTF-16 code units. It exceeds the server's 64 KiB message limit, so a reply that fits a message is never truncated
 * here. Even at 6 bytes per unit in JSON, the turn's report stays below the 1 MiB request limit.
 */
const replyLengthMax = 80_000;
const truncationMark = `\n[cut at ${replyLengthMax.toLocaleString('en-US')} characters]`;

/** Appends `chunk` until `reply` exceeds `replyLengthMax`, which bounds memory and lets `truncateReply` detect the overflow. */
export function appendReplyChunk(reply: string, chunk: string): string {
  return reply.length > replyLengthMax ? reply : reply + chunk;
}

export function truncateReply(reply: string): string {
  return (reply.length > replyLengthMax ? reply.slice(0, replyLengthMax) + truncationMark : reply).toWellFormed();
}
