import { randomUUID } from "node:crypto";

/** Posts what Alertmanager would, to the route that takes its webhook. `token` is bound to the person who is alerted. */
export async function fireAlert(url: string, token: string): Promise<string> {
  const alerts = ["db1", "db2"].map((instance) => ({
    status: "firing",
    labels: { alertname: "DiskFull", severity: "critical", instance },
    annotations: { summary: "A disk is nearly full" },
  }));
  const response = await fetch(`${url}/send/alerts/alertmanager?title=Prometheus&topic=tag:urgent`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    // The same group again within five minutes would be taken for a retry.
    body: JSON.stringify({ groupKey: randomUUID(), alerts }),
  });
  if (!response.ok) throw new Error(`The alert was refused: ${await response.text()}`);
  return "I posted Alertmanager's webhook to `/send/alerts/alertmanager`. The alert is in the thread “Prometheus”.";
}
