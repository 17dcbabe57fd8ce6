import type { ReactNode } from "react";
import { useClockLocale } from "../../ui/time.tsx";
import type { Overview } from "../installation.ts";
import { Count } from "../parts.tsx";
import { useOperatorWords } from "../words/words.ts";

type Counts = Overview["channels"][number]["counts"];

const SERIES = ["sent", "held", "failed"] as const;

/** One stacked bar for each hour. The table below it has the same numbers, for a keyboard or a screen reader. */
export function Chart({ counts }: { counts: Counts }): ReactNode {
  const words = useOperatorWords().chart;
  const locale = useClockLocale();
  const clock = (hour: string): string => new Date(hour).toLocaleTimeString(locale, { timeStyle: "short" });
  const busy = counts.filter(({ sent, held, failed }) => sent + held + failed > 0);
  const highest = Math.max(...busy.map(({ sent, held, failed }) => sent + held + failed));
  const marked = [counts[0], counts[counts.length / 2]].flatMap((count) => count ?? []);
  return (
    <div className="chart">
      <div className="chart-bars" aria-hidden>
        {counts.map((count) => (
          <div
            key={count.hour}
            title={[clock(count.hour), ...SERIES.map((name) => `${words[name]}: ${count[name]}`)].join("\n")}
          >
            {SERIES.filter((name) => count[name] > 0).map((name) => (
              <i key={name} data-series={name} style={{ height: `${(100 * count[name]) / highest}%` }} />
            ))}
          </div>
        ))}
      </div>
      <div className="chart-axis" aria-hidden>
        {marked.map(({ hour }) => (
          <span key={hour}>{clock(hour)}</span>
        ))}
        <span>{words.now}</span>
      </div>
      <ul className="chart-legend">
        {SERIES.map((name) => (
          <li key={name}>
            <i data-series={name} /> {words[name]}{" "}
            <b>
              <Count of={counts.reduce((sum, count) => sum + count[name], 0)} />
            </b>
          </li>
        ))}
      </ul>
      {busy.length > 0 && (
        <details>
          <summary>{words.byHour}</summary>
          <table>
            <thead>
              <tr>
                <th>{words.hour}</th>
                {SERIES.map((name) => (
                  <th key={name}>{words[name]}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {busy.map((count) => (
                <tr key={count.hour}>
                  <th scope="row">{clock(count.hour)}</th>
                  {SERIES.map((name) => (
                    <td key={name}>
                      <Count of={count[name]} />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </details>
      )}
    </div>
  );
}
