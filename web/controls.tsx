import { type FormEvent, type ReactNode, useState } from 'react';
import type { Api } from '../src/protocol/api.ts';
import { useWrite } from './data.ts';
import { Prose } from './parts.tsx';

function Refusal({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <span className="refusal" role="alert">
        <Prose>{error.message}</Prose>
      </span>
    )
  );
}

/** A button that calls the API, and shows a refusal beside itself. It is never `disabled`, which would lose the focus. */
export function Action({
  run,
  isPrimary,
  children,
}: {
  run(api: Api): Promise<unknown>;
  isPrimary?: boolean;
  children: ReactNode;
}): ReactNode {
  const { mutate, isPending, error } = useWrite(run);
  return (
    <>
      <button
        type="button"
        className={isPrimary ? 'primary' : undefined}
        aria-disabled={isPending}
        onClick={() => isPending || mutate()}
      >
        {children}
      </button>
      <Refusal error={error} />
    </>
  );
}

interface EntryProps {
  readonly label: string;
  readonly button: string;
  /** The id of a list of suggestions. */
  readonly list?: string;
  send(api: Api, text: string): Promise<unknown>;
  onType?(text: string): void;
}

/** One line of text and a button. What was typed stays until the server has it. */
export function Entry({ label, button, list, send, onType }: EntryProps): ReactNode {
  const [text, setText] = useState('');
  const { mutate, isPending, error } = useWrite(send);
  const type = (typed: string): void => {
    setText(typed);
    onType?.(typed);
  };
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (text.trim() !== '' && !isPending) mutate(text, { onSuccess: () => type('') });
  };
  return (
    <form className="entry" onSubmit={submit}>
      <input
        aria-label={label}
        placeholder={label}
        list={list}
        value={text}
        readOnly={isPending}
        onChange={({ target }) => type(target.value)}
      />
      <button type="submit" className="primary" aria-disabled={isPending}>
        {button}
      </button>
      <Refusal error={error} />
    </form>
  );
}
