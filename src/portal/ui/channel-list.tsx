import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWords } from "../words/words.tsx";

/** Folding fewer would save no room. */
const FOLDED_MIN = 3;

interface Props<Item> {
  readonly items: readonly Item[];
  leads(item: Item): boolean;
  /** An `li` with the channel's id as its key. */
  children(item: Item): ReactNode;
}

/**
 * The leading channels, and the rest behind a button. No row moves from under the pointer or the focus: one that has led
 * stays, and another joins the leading ones only while it is out of sight.
 */
export function ChannelList<Item extends { readonly channel: { readonly id: string } }>({
  items,
  leads,
  children: rowOf,
}: Props<Item>): ReactNode {
  const words = useWords().channels;
  const [leadingIds, setLeadingIds] = useState(() => items.filter(leads).map(({ channel }) => channel.id));
  const [isOpen, setOpen] = useState(false);
  const leading = items.filter(({ channel }) => leadingIds.includes(channel.id));
  const rest = items.filter((item) => !leading.includes(item));
  const canFold = rest.length >= FOLDED_MIN;
  const isFolded = canFold && !isOpen;
  const joining = isFolded && rest.find(leads);
  if (joining) setLeadingIds([...leadingIds, joining.channel.id]);

  return (
    <ul>
      {leading.map(rowOf)}
      {canFold && (
        <li className="fold">
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <ChevronDown /> {words.more(rest.length)}
          </button>
        </li>
      )}
      {!isFolded && rest.map(rowOf)}
    </ul>
  );
}
