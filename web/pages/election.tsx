import type { ReactNode } from 'react';
import { buildTimeline } from '../../src/protocol/timeline.ts';
import { useRead, useStatus } from '../data.ts';
import { Card, Tag } from '../parts.tsx';

export function Election({ messageId }: { messageId: string }): ReactNode {
  const story = useRead(['why', messageId], (api) => api.messages.why({ messageId }), { keepsLast: true });
  const temporalUi = useStatus()?.temporalUi;
  if (!story) return null;
  const { message, mode, reason, election } = story;
  const clock = (at: string): string => new Date(at).toTimeString().slice(0, 8);
  return (
    <Card title="Election" aside={election && <Tag>{election.state}</Tag>}>
      <blockquote>{message.text.slice(0, 200)}</blockquote>
      <p>
        <b>{mode}</b>: {reason}
      </p>
      {election && election.lineup.length > 0 && (
        <p className="muted">Lineup: {election.lineup.slice(0, 12).join(' → ')}</p>
      )}
      <ol className="timeline">
        {buildTimeline(story)
          .slice(0, 100)
          .map(({ at, text }) => (
            <li key={`${at} ${text}`}>
              <time className="muted">{clock(at)}</time> {text}
            </li>
          ))}
        {election?.deadline && (
          <li className="ahead">
            <time className="muted">{clock(election.deadline)}</time> deadline for{' '}
            {election.waitingOn.slice(0, 12).join(', ')}
          </li>
        )}
      </ol>
      {election && temporalUi && (
        <p>
          <a
            href={`${temporalUi}/workflows/${encodeURIComponent(election.workflowId)}`}
            target="_blank"
            rel="noreferrer"
          >
            Its workflow in the Temporal UI
          </a>
        </p>
      )}
    </Card>
  );
}
