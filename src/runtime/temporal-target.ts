// Apart from temporal.ts, whose declarations every host compiles: these types bring in those of Temporal's worker,
// which fail a host's type check unless it sets skipLibCheck.
import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import type { Settings } from '../settings/settings.ts';

export function getTemporalTarget({ temporal }: Pick<Settings, 'temporal'>): Required<ClientConnectConfig> {
  // Someone's default profile may hold a cloud key, which must not be applied to an address given here.
  const disableFile = !temporal.TEMPORAL_PROFILE && !temporal.TEMPORAL_CONFIG_FILE;
  try {
    const { namespace = 'default', connectionOptions } = loadClientConnectConfig({
      overrideEnvVars: temporal,
      disableFile,
    });
    return { namespace, connectionOptions };
  } catch (cause) {
    throw new WatchbillError('invalid_setting', `The TEMPORAL_* settings do not work: ${getErrorMessage(cause)}`, {
      cause,
    });
  }
}
