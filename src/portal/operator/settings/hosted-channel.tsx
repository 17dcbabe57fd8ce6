import type { ReactNode } from "react";
import { LIMITS } from "../../api/limits.ts";
import { useChange } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { Adder, Input } from "./form.tsx";
import { PUT_HOSTED_CHANNEL } from "./operations.ts";

export function AddHostedChannel({ taken }: { taken: readonly string[] | undefined }): ReactNode {
  const all = useOperatorWords().settings;
  const words = all.channel;
  const [put] = useChange(PUT_HOSTED_CHANNEL);
  return (
    <Adder
      title={words.add}
      taken={taken}
      idField={{ hint: words.idHint, pattern: "\\s*[a-z0-9._\\-]+\\s*" }}
      save={(id, { text }) => put({ id, label: text("label") ?? id })}
    >
      <Input name="label" label={all.label} required maxLength={LIMITS.nameCharacters} />
    </Adder>
  );
}
