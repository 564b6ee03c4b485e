import type { TimedSnapshot } from "../../load/schedule.ts";

/**
 * A snapshot's number in SQL. Snapshots that follow on from each other form a span and have consecutive slots; a slot
 * is skipped between spans, so that no run of slots crosses a load that is not part of this plan.
 */
export interface Slot extends TimedSnapshot {
  readonly slot: number;
  readonly span: number;
}

export function slotsOf(snapshots: readonly TimedSnapshot[]): Slot[] {
  let span = -1;
  return snapshots.map((snapshot, index) => {
    if (!snapshot.continues) span += 1;
    return { ...snapshot, span, slot: index + span };
  });
}

export function isOneSpan(slots: readonly Slot[]): boolean {
  return slots.at(-1)?.span === 0;
}

export function someLackColumns(slots: readonly Slot[]): boolean {
  return slots.some(({ missing }) => missing.length > 0);
}

/** Looks up a fact of the snapshot in a slot. */
export function bySlot(slots: readonly Slot[], fact: (slot: Slot) => string, slot: string): string {
  const facts = slots.flatMap((each, index) =>
    index > 0 && !each.continues ? [fact(each), fact(each)] : [fact(each)],
  );
  return `(ARRAY[${facts.join(", ")}])[${slot} + 1]`;
}

/** `VALUES` of each span's number, start and stop. */
export function spanValues(slots: readonly Slot[]): string {
  const spans = slots
    .filter((slot) => !slot.continues)
    .map(({ span, at }) => `(${span}, ${at.sql}, ${slots.findLast((slot) => slot.span === span)?.stop})`);
  return `VALUES ${spans.join(", ")}`;
}
