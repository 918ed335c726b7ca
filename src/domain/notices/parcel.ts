import type { Bot, ChatPlace } from './bot.ts';

export type NoticeKind = 'outcome' | 'attention';

/** Where a channel's notices go. Every URL and token here is a secret. */
export type Target =
  | { readonly kind: 'webhook'; readonly url: string; readonly secret: string }
  | { readonly kind: 'slack'; readonly url: string }
  | { readonly kind: 'discord'; readonly url: string }
  | { readonly kind: 'telegram'; readonly token: string; readonly chatId: string; readonly apiUrl?: string | undefined }
  | { readonly kind: 'ntfy'; readonly url: string; readonly token?: string | undefined }
  | { readonly kind: 'host'; readonly name: string }
  | ({ readonly kind: 'bot'; readonly chatId: string } & Bot);

export interface Button {
  readonly label: string;
  /** What the platform sends back when it is pressed. */
  readonly value: string;
}

/** One delivery: a notice, or a digest of several. */
export interface Parcel {
  /** The same for every retry. */
  readonly id: string;
  /**
   * One line of at most 1,100 characters, or for a digest up to a dozen shorter ones. An approval is whole, and may be
   * longer. Much of it is agents' text.
   */
  readonly text: string;
  /** For a bot: the chat line that this replies to. */
  readonly replyTo?: ChatPlace | undefined;
  /** Set for an approval, or a part of one, whose `text` must be displayed literally. Only a bot gets `buttons`. */
  readonly approval?: { readonly buttons: readonly Button[] } | undefined;
  /** `attention` if any of its notices is. */
  readonly kind: NoticeKind;
  readonly notices: readonly {
    readonly id: number;
    readonly project: string;
    readonly kind: NoticeKind;
    readonly cause: string;
    readonly text: string;
    readonly item: string | null;
    readonly at: string;
  }[];
}

/** A `cause` is shown to the owner and logged, so it holds no part of the target. */
export type SendResult =
  | {
      readonly kind: 'accepted';
      /** The delay that the service requires before the next delivery. */
      readonly restMs: number;
      /** For a bot: the location of the posted line. */
      readonly place?: ChatPlace | undefined;
    }
  | { readonly kind: 'retry'; readonly cause: string; readonly retryAfterMs?: number | undefined }
  | { readonly kind: 'refused'; readonly cause: string };

/** Makes one attempt, within 10 s, and never throws. */
export type SendParcel = (target: Target, parcel: Parcel) => Promise<SendResult>;

/** A host's delivery callback. If it throws or runs past `signal`, the delivery is retried. */
export type HostChannel = (parcel: Parcel, signal: AbortSignal) => unknown;
