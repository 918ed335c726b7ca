export interface Metric {
  readonly name: string;
  readonly value: number;
  readonly unit: 'ms' | '/s' | '/min' | 'turns' | 'rows' | 'calls' | '%';
  /** Null if the target is absolute. */
  readonly baseline: number | null;
  /** The threshold itself, in the value's unit. */
  readonly target: number;
  readonly note: string;
}

export interface Result extends Metric {
  readonly bound: '≤' | '≥';
  readonly met: boolean;
}

export function checkAtMost(metric: Metric): Result {
  return { ...metric, bound: '≤', met: metric.value <= metric.target };
}

export function checkAtLeast(metric: Metric): Result {
  return { ...metric, bound: '≥', met: metric.value >= metric.target };
}

export function formatNumber(value: number): string {
  return value >= 100 || Number.isInteger(value) ? value.toFixed(0) : value.toPrecision(3);
}

export function formatTable(results: readonly Result[]): string {
  const heading = ['name', 'value', 'baseline', 'target', 'verdict', 'note'];
  const lines = [heading, ...results.map(formatCells)];
  const widths = heading.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  const align = (cells: string[]): string => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return lines.map((cells) => align(cells).trimEnd()).join('\n');
}

function formatCells({ name, value, unit, baseline, target, bound, met, note }: Result): string[] {
  const figures = [
    `${formatNumber(value)} ${unit}`,
    baseline === null ? '-' : formatNumber(baseline),
    `${bound} ${formatNumber(target)}`,
  ];
  return [name, ...figures, met ? 'met' : 'MISSED', note];
}
