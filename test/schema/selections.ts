import { type GraphQLField, getNamedType, isLeafType, isRequiredArgument } from "graphql";

/** Within the limit on a query's depth, and enough for a delivery's relations below a person's messages. */
const LEVELS = 8;
/** So many paths lead to a question that its approval, on all of them, would pass the limits on a query's size. */
const APPROVAL_LEVELS = 3;

/** Selects all that can be reached from a field, entering no type twice on one path. `edges` only repeat `nodes`. */
export function everythingBelow(field: GraphQLField<unknown, unknown>, above: string[] = []): string {
  const type = getNamedType(field.type);
  if (isLeafType(type)) return "";
  const path = [...above, type.name];
  const levelsFor = ({ name }) => (name === "Approval" ? APPROVAL_LEVELS : LEVELS);
  const mayEnter = (below) => isLeafType(below) || (path.length < levelsFor(below) && !path.includes(below.name));
  const members = Object.values(type.getFields())
    .filter(({ name, args }) => name !== "edges" && !args.some(isRequiredArgument))
    .filter((member) => mayEnter(getNamedType(member.type)))
    .map((member) => {
      const page = member.args.some(({ name }) => name === "first") ? "(first: 3)" : "";
      return `${member.name}${page} ${everythingBelow(member, path)}`;
    });
  return `{ __typename ${members.join(" ")} }`;
}
