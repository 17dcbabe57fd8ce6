import { type Button, markersOf } from "../kit/index.ts";
import { CHOICES, type RoomEvent } from "./events.ts";

// Matrix has no buttons. The choices are numbered, and a reaction with a choice's number presses it.

const REGIONAL_A = 0x1f1e6;

export interface Choice extends Button {
  readonly reaction: string;
}

/** Empty where the list shows neither numbers nor letters, so that no reaction could name a choice. */
export function choicesOf(buttons: readonly Button[]): Choice[] {
  const markers = markersOf(buttons);
  return buttons.flatMap(({ id, label }, index) => {
    const marker = markers[index];
    return marker === undefined ? [] : { reaction: reactionOf(marker), id, label };
  });
}

/** The choice that a reaction to one of the assistant's messages stands for. */
export function choiceOf({ content }: RoomEvent, key: string): Choice | undefined {
  // Keyboards differ in whether they add the selector that asks for an emoji's coloured form.
  const bare = (emoji: string): string => emoji.replaceAll("\uFE0F", "");
  return content[CHOICES]?.find(({ reaction }) => bare(reaction) === bare(key));
}

function reactionOf(marker: string): string {
  if (marker === "10") return "🔟";
  if (/\d/.test(marker)) return `${marker}\uFE0F\u20E3`;
  return String.fromCodePoint(REGIONAL_A + marker.charCodeAt(0) - "a".charCodeAt(0));
}
