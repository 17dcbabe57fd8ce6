export const SCOPES = ["person", "assistant", "observer", "gateway", "admin"] as const;
