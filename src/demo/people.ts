export const DEMO_PERSON = "demo";

export interface DemoPerson {
  readonly id: string;
  readonly name: string;
}

/** Each has linked one app, which takes all of their threads. */
export const COLLEAGUES = [
  { id: "bob", name: "Bob", channel: "telegram" },
  { id: "cy", name: "Cy", channel: "slack" },
] as const;

export const MAIN_PERSON: DemoPerson = { id: DEMO_PERSON, name: "Ada" };

export const PEOPLE: readonly DemoPerson[] = [MAIN_PERSON, ...COLLEAGUES.map(({ id, name }) => ({ id, name }))];
