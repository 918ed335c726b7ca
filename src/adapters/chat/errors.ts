import { WatchbillError } from '../../common/errors.ts';

/** The platform rejected the bot's credentials or configuration. `cause` includes the remedy. */
export function createRejectionError(platform: string, cause: string): WatchbillError {
  return new WatchbillError('invalid_input', `${platform} refused the bot: ${cause}.`);
}

export function createOutageError(platform: string, cause: string): WatchbillError {
  return new WatchbillError(
    'unhealthy',
    `${platform} did not answer (${cause}). Check the network, the proxy and the API URL, and try again.`,
  );
}
