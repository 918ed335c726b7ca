import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { statusOfCode, WatchbillError } from '../common/errors.ts';

// An error can follow the commit, so a write may have been stored.
const internalErrorMessage =
  'Watchbill failed, and the outcome is unknown. Retry with the same "key". `watchbill logs` has the cause.';

export function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const { code, message } = toErrorResponse(error);
  if (code === 'internal') request.log.error({ err: error, url: request.routeOptions.url }, 'A request failed');
  if (code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  return reply.code(statusOfCode[code]).send({ error: { code, message } });
}

function toErrorResponse(error: FastifyError): WatchbillError {
  if (error instanceof WatchbillError) return error;
  switch (error.code) {
    case 'FST_ERR_CTP_BODY_TOO_LARGE':
      return new WatchbillError('too_large', 'A request may be at most 1 MiB. Send less at a time.');
    case 'FST_ERR_CTP_INVALID_JSON_BODY':
      return new WatchbillError('invalid_json', 'The body is not valid JSON. Check its quotes, commas and brackets.');
    default:
      return (error.statusCode ?? 500) < 500
        ? new WatchbillError('invalid_input', `The request could not be read: ${error.message}`)
        : new WatchbillError('internal', internalErrorMessage);
  }
}
