import type { Location, RichBlock, RichBlockListItem, RichText } from '@grammyjs/types';
import { formatLink, formatTable, joinLines } from './message-text.ts';

const mediaBlockTypes: ReadonlySet<RichBlock['type']> = new Set([
  'animation',
  'audio',
  'document',
  'photo',
  'video',
  'voice_note',
]);

export function hasRichMedia(blocks: readonly RichBlock[]): boolean {
  return blocks.some(
    (block) =>
      mediaBlockTypes.has(block.type) ||
      ('blocks' in block && hasRichMedia(block.blocks)) ||
      ('items' in block && block.items.some((item) => hasRichMedia(item.blocks))),
  );
}

export function formatRichBlocks(blocks: readonly RichBlock[]): string {
  return joinLines(blocks.map(formatBlock));
}

export function formatLocation({ latitude, longitude }: Location): string {
  return `Location: ${latitude}, ${longitude}`;
}

/** Selects by field, not by `type`, so a block type from a later Bot API version keeps its text. */
function formatBlock(block: RichBlock): string {
  if (block.type === 'table') {
    const rows = block.cells.map((row) => row.map(({ text }) => formatText(text)));
    return joinLines([formatText(block.caption), formatTable(rows)]);
  }
  const caption = 'caption' in block ? block.caption : undefined;
  return joinLines([
    'summary' in block ? formatText(block.summary) : '',
    'text' in block ? formatText(block.text) : '',
    'expression' in block ? block.expression : '',
    'location' in block ? formatLocation(block.location) : '',
    'blocks' in block ? formatRichBlocks(block.blocks) : '',
    ...('items' in block ? block.items.map(formatListItem) : []),
    ...('buttons' in block ? block.buttons.map((button) => formatText({ type: 'button', button })) : []),
    formatText(caption?.text),
    formatText('credit' in block ? block.credit : caption?.credit),
  ]);
}

function formatListItem({ label, blocks, has_checkbox, is_checked }: RichBlockListItem): string {
  const checkbox = has_checkbox ? `[${is_checked ? 'x' : ' '}] ` : '';
  return `${label || '-'} ${checkbox}${formatRichBlocks(blocks).replaceAll('\n', '\n  ')}`;
}

function formatText(node: RichText = ''): string {
  if (typeof node === 'string') return node;
  if (Array.isArray(node)) return node.map((child) => formatText(child)).join('');
  if (node.type === 'custom_emoji') return node.alternative_text;
  if (node.type === 'mathematical_expression') return node.expression;
  const element = node.type === 'button' ? node.button : node;
  const text = 'text' in element ? formatText(element.text) : '';
  return 'url' in element ? formatLink(text, element.url) : text;
}
