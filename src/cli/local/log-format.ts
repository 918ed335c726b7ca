import { levels } from 'pino';
import { escapeControlCharacters } from '../../common/text.ts';

/** Formats a JSON log line. Escaping and indentation prevent terminal control sequences and forged entries. */
export function formatLogLine(line: string): string {
  return escapeControlCharacters(formatLogRecord(line)).replaceAll('\n', '\n    ');
}

function formatLogRecord(line: string): string {
  try {
    const { time, level, msg, err, ...fields } = JSON.parse(line);
    const label = (levels.labels[level] ?? '').toUpperCase().padEnd(5);
    const details = Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    const summary = [new Date(time).toISOString(), label, msg, ...details].filter(Boolean).join(' ');
    return err ? `${summary}\n${err.stack ?? JSON.stringify(err)}` : summary;
  } catch {
    // The line is not valid JSON, for example because a crash truncated it.
    return line;
  }
}
