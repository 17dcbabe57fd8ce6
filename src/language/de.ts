import type { Wording } from "./wording.ts";

const quoted = (titles: readonly string[]): string => titles.map((title) => `„${title}“`).join(", ");

export const de: Wording = {
  portalConstraint: "Das Portal lässt sich nicht ausschalten: Jede Antwort steht in ihrem Thread.",
  reasons: {
    PUSHED: (channel) => `Antworten in diesem Thread gehen an ${channel}.`,
    ORIGIN_ANSWER: (channel) => `Antworten gehen zurück in die Unterhaltung auf ${channel}.`,
    SHOWN_IN_PORTAL: () => "Jede Antwort wird im Portal angezeigt.",
    HEALTH_UNDETERMINED: (channel) => `${channel} ließ sich nicht prüfen. Antworten können trotzdem gesendet werden.`,
    FALLBACK: (channel) =>
      `Diese Antwort geht an deinen Ausweichkanal ${channel}, weil ein anderer Kanal sie nicht annehmen konnte oder keine Antwort brachte.`,

    CHANNEL_UNAVAILABLE: (channel) =>
      `${channel} ist in dieser Installation nicht eingerichtet. Der Betreiber kann das ändern.`,
    CHANNEL_DISABLED: (channel) =>
      `Der Betreiber hat ${channel} ausgeschaltet. Nur er kann den Kanal wieder einschalten.`,
    NOT_LINKED: (channel) => `${channel} ist nicht verknüpft. Verknüpfe den Kanal in deinen Einstellungen.`,
    LINK_REJECTED: (channel) =>
      `${channel} hat deine Adresse abgelehnt. Schreib dem Assistenten dort oder verknüpfe den Kanal neu.`,
    NOT_IN_PUSH_SET: (channel) => `Dieser Thread sendet nicht an ${channel}. Schalte den Kanal für diesen Thread ein.`,
    NOT_REACHABLE: (channel) =>
      `${channel} ist in deinen Einstellungen ausgeschaltet. Schalte den Kanal dort ein, um Antworten zu bekommen.`,
    PUSHED_OFF: (channel) =>
      `Du hast ${channel} für diesen Thread ausgeschaltet. Schalte den Kanal ein, um dort wieder Antworten zu bekommen.`,
    TOOL_MODE: (channel) =>
      `Antworten bleiben im Portal. ${channel} erreichen sie nur, wenn der Assistent selbst eine dorthin sendet.`,
    NOT_CURRENT_THREAD: (channel) =>
      `Dein Chat auf ${channel} ist nicht mehr bei diesem Thread. Schalte ${channel} hier ein, um auch dessen Antworten zu bekommen.`,
    NOT_ASKED_HERE: (channel) =>
      `Die Gruppe auf ${channel} bekommt nur Antworten auf das, was in ihr geschrieben wird. Frag dort, um dort eine Antwort zu bekommen.`,
    HISTORY: (channel) =>
      `Diese Antwort entstand, bevor ${channel} zuletzt eingeschaltet wurde. Nur spätere Antworten werden gesendet.`,
    SEEN_IN_PORTAL: () =>
      "Du hattest diese Antwort schon im Portal gesehen. Schalte die Wartezeit in deinen Einstellungen aus, um auch solche Antworten zu bekommen.",
    EXPIRED: (channel) => `Diese Antwort hat zu lange auf ${channel} gewartet. Du kannst sie erneut senden.`,
    REROUTED: (channel) => `${channel} kann vorerst keine Antworten annehmen.`,
    DELETED: () => "Der Thread wurde gelöscht, bevor diese Antwort gesendet wurde.",

    QUEUED: (channel) => `Diese Antwort geht an ${channel}, sobald sie an der Reihe ist.`,
    WINDOW_CLOSED: (channel) =>
      `${channel} nimmt Antworten nur 24 Stunden nach deiner letzten Nachricht an. Schreib dem Assistenten dort, dann folgen die wartenden Antworten.`,
    QUIET_HOURS: (_channel, until) => `Du hast gerade Ruhezeit. Antworten warten bis ${until} Uhr.`,
    WAITING_UNSEEN: (channel) =>
      `Antworten warten kurz und gehen nur an ${channel}, wenn du sie im Portal nicht gesehen hast.`,
    RATE_LIMITED: (channel) => `${channel} verlangt eine Pause. Antworten werden gesendet, sobald sie vorbei ist.`,
    PROVIDER_UNAVAILABLE: (channel) => `${channel} ist nicht erreichbar. Antworten warten und werden erneut versucht.`,
    CREDENTIALS_REFUSED: (channel) =>
      `${channel} hat die Zugangsdaten dieser Installation abgelehnt. Antworten warten, bis der Betreiber sie erneuert.`,

    PROVIDER_REFUSED: (channel) => `${channel} hat diese Antwort abgelehnt. Du kannst versuchen, sie erneut zu senden.`,
    OUTCOME_UNKNOWN: (channel) =>
      `${channel} hat nicht gemeldet, ob diese Antwort ankam. Sie wird noch einmal gesendet und kann doppelt ankommen.`,
    RENDER_FAILED: (channel) => `Diese Antwort ließ sich nicht für ${channel} aufbereiten. Sie steht im Portal.`,
    RETRACTED: () => "Der Assistent hat diese Antwort zurückgezogen, bevor sie gesendet wurde.",
    SUPERSEDED: (channel) => `Dies war schon überholt, bevor es an ${channel} ging, und wurde nicht gesendet.`,
    QUESTION_CLOSED: (channel) => `Diese Frage endete, bevor sie an ${channel} gesendet wurde. Das Portal zeigt, wie.`,
    IN_DIGEST: (channel) =>
      `Diese Antwort ist Teil einer Zusammenfassung auf ${channel}. Ohne Zusammenfassungen in den Einstellungen kommt jede Antwort einzeln.`,
  },
  unconfirmed: (channel) =>
    `${channel} hat nie gemeldet, ob diese Antwort ankam. Falls nicht, kannst du sie erneut senden.`,
  failedOnWindow: (channel) =>
    `${channel} hat diese Antwort verworfen, weil du dort 24 Stunden nicht geschrieben hattest. Schreib dem Assistenten dort, um wieder Antworten zu bekommen.`,
  switchedOffMeanwhile: (channel) =>
    `Diese Antwort wartete noch, als ${channel} für diesen Thread ausgeschaltet wurde. Sie wurde deshalb nicht gesendet.`,
  expiredByAssistant: (channel) =>
    `Die Frist des Assistenten für diese Antwort ist abgelaufen, bevor sie an ${channel} gehen konnte.`,
  correction: "Korrektur:",
  retraction: (completedAt) => `Der Assistent hat seine Antwort vom ${completedAt} zurückgezogen.`,
  digest: {
    summary: (replies, portalUrl) =>
      `${replies} Antworten haben gewartet. Dies sind die neuesten, alle stehen im Portal${portalUrl ? `: ${portalUrl}` : "."}`,
    lastReply: "Die letzte Antwort:",
  },
  goesInstead: (fallback) => `Stattdessen wird dein Ausweichkanal ${fallback} genutzt.`,
  goesInsteadLater: (fallback) =>
    `Hat eine Antwort fünf Minuten gewartet, geht sie an deinen Ausweichkanal ${fallback}.`,
  health: {
    LINKED: () => "Verknüpft.",
    NOT_LINKED: () => "Nicht verknüpft.",
    UNDETERMINED: () => "Ließ sich nicht prüfen. Antworten können trotzdem gesendet werden.",
    REJECTED: (channel) =>
      `${channel} hat deine Adresse abgelehnt. Vielleicht hast du den Assistenten blockiert oder entfernt.`,
  },
  topicKinds: {
    agent: "Threads dieses Agenten.",
    model: "Threads, die dieses Modell nutzen.",
    tag: "Threads mit diesem Schlagwort.",
    context: "Threads in diesem Kontext oder darunter.",
    origin: "Threads, die auf diesem Kanal begonnen haben.",
  },
  ruleWarnings: {
    unknownKind: (kinds) =>
      `Diese Regel trifft auf nichts zu. Schreib ihr Thema als Art:Wert, mit einer dieser Arten: ${kinds}.`,
    noValue: "Diese Regel trifft auf nichts zu. Ergänze einen Wert nach dem Doppelpunkt.",
    unknownOrigin: "Diese Regel trifft auf keinen neuen Thread zu, weil kein installierter Kanal diese Kennung hat.",
    notInstalled: (channelId) => `Diese Regel sendet nichts, weil der Kanal ${channelId} nicht installiert ist.`,
  },
  linkStep: (message, channel) =>
    `Sende ${message} innerhalb von 15 Minuten in einem persönlichen Chat auf ${channel} an den Assistenten.`,
  overflow: (portalUrl) => (portalUrl ? `Der Rest steht im Portal: ${portalUrl}` : "Der Rest steht im Portal."),
  unnamedAssistant: "Assistent",
  untitled: "Neuer Thread",
  attachments: {
    photo: "Foto",
    video: "Video",
    audio: "Audio",
    voice: "Sprachnachricht",
    file: "Datei",
    sticker: "Sticker",
    location: "Standort",
    contact: "Kontakt",
    poll: "Umfrage",
    other: "Nachricht, die hier nicht lesbar ist",
  },
  files: {
    fetching: "Diese Datei wird noch abgerufen.",
    tooLarge: (mebibytes) => `Diese Datei ist zu groß. Die Grenze liegt bei ${mebibytes} MB.`,
    tooLargeOn: (channel, mebibytes) =>
      `Diese Datei ist zu groß. ${channel} gibt höchstens ${mebibytes} MB weiter, das Portal nimmt mehr an.`,
    overQuota: "Für diese Datei ist kein Platz mehr. Lösche einen Thread mit Dateien und sende sie noch einmal.",
    tooMany: (most) => `Eine Nachricht kann höchstens ${most} Dateien haben. Sende diese einzeln.`,
    unavailable: "Diese Datei konnte nicht abgerufen werden. Bitte sende sie noch einmal.",
    notSent: (names, portalUrl) =>
      `Konnte hier nicht gesendet werden: ${names.map((name) => `„${name}“`).join(", ")}. Öffne ${names.length > 1 ? "die Dateien" : "die Datei"} im Portal${portalUrl ? `: ${portalUrl}` : "."}`,
    namedInstead: (channel, count) =>
      `${channel} konnte ${count} der Dateien dieser Antwort nicht annehmen, darum nennt der Text sie nur.`,
    notReceived: (name, why) => `„${name}“ hat den Assistenten nicht erreicht. ${why}`,
  },
  excerpts: {
    forward: (author) => (author ? `Weitergeleitet von ${author}` : "Weitergeleitet"),
    quote: (author) => (author ? `Zitat von ${author}` : "Zitat"),
    threadStart: (author) => (author ? `Anfang des Threads, von ${author}` : "Anfang des Threads"),
    beforeEdit: () => "Eine frühere Nachricht, vor ihrer Bearbeitung",
  },
  marks: { edited: "Bearbeitete Nachricht", late: (writtenAt) => `Verspätet angekommen. Geschrieben: ${writtenAt}` },
  questions: {
    deadline: (time) => `Offen bis ${time}.`,
    replyWithChoice: "Antworte auf diese Nachricht mit einer dieser Möglichkeiten.",
    replyInWords: "Schreib deine Antwort als Antwort auf diese Nachricht.",
    orOwnWords: "Du kannst auch mit eigenen Worten antworten.",
    answerInPortal: "Bitte beantworte diese Frage im Portal.",
    pressButton: "Drücke zum Antworten einen Knopf.",
    onlyIfQuoted: "Eine getippte Antwort zählt nur, wenn sie diese Nachricht zitiert.",
    answeredWith: (label) => `Beantwortet: ${label}`,
    answered: "Diese Frage wurde beantwortet.",
    expired: "Diese Frage ist ohne Antwort abgelaufen.",
    withdrawn: "Diese Frage wurde zurückgezogen.",
    alreadyEnded: (outcome) => `Diese Frage ist nicht mehr offen, deshalb hat sich nichts geändert.\n${outcome}`,
    waiting: "Der Assistent wartet auf deine Antwort auf eine Frage.",
    whileWaiting: "Deine Nachricht wird danach gelesen. Um das Warten ohne Antwort zu beenden, sende /stop.",
    named: (question) => `Die Frage lautet: „${question}“`,
    reminder: (question) => `Erinnerung: „${question}“ wartet noch auf deine Antwort.`,
    howToAnswer: {
      buttons: "Drücke zum Antworten einen ihrer Knöpfe, oder zitiere die Frage und sende eine ihrer Möglichkeiten.",
      choices: "Zitiere zum Antworten die Frage und sende eine ihrer Möglichkeiten.",
      words: "Zitiere zum Antworten die Frage und sende deine Antwort.",
    },
    inPortal: (portalUrl) => `Im Portal kannst du sie lesen und beantworten${portalUrl ? `: ${portalUrl}` : "."}`,
    refusals: {
      unclear:
        "Das zählt nicht als Antwort, weil etwas anderes gemeint sein könnte. Wenn das so ist, zitiere bitte die Nachricht, die du meinst.",
      notExplicit: "Das zählt nicht als Antwort, weil es die Frage nicht zitiert.",
      severalChoices: "Das zählt nicht als Antwort, weil es zu mehr als einer Möglichkeit passt.",
      notAChoice: "Die Frage ist noch offen: Das zählt nicht als Antwort darauf.",
      changedPress:
        "Das zählt nicht als Antwort, weil du etwas geändert oder ergänzt hast. Was du geschrieben hast, steht im Thread, und die Frage ist noch offen.",
      incomplete:
        "Ein Teil der Frage ist hier nicht angekommen, deshalb ist sie noch offen. Bitte beantworte sie im Portal.",
      unknownButton:
        "Dieser Knopf gehört zu keiner deiner offenen Fragen in diesem Chat, deshalb hat sich nichts geändert.",
    },
  },
  approvals: {
    approve: "Genehmigen",
    reject: "Ablehnen",
    needs: (quorum) => (quorum === 1 ? "Eine Genehmigung ist nötig." : `${quorum} Genehmigungen sind nötig.`),
    alsoAsked: (names) => `Ebenfalls gefragt: ${names}.`,
    waitsForOthers: "Du hast genehmigt. Die Anfrage wartet noch auf andere.",
    approvedBy: (names) => `Genehmigt von ${names}`,
    rejectedBy: (name) => `Abgelehnt von ${name}`,
    expired: "Diese Anfrage ist ohne genügend Genehmigungen abgelaufen.",
    withdrawn: "Diese Anfrage wurde zurückgezogen.",
    erasedPerson: "einem gelöschten Konto",
    ended: (question, outcome) => `„${question}“\n${outcome}`,
    turnWaits: "Der Assistent wartet auf die Genehmigung anderer Personen.",
  },
  notices: {
    linked: (account) =>
      `Dieser Chat ist jetzt mit dem Konto ${account} verknüpft, das lesen kann, was du hier schreibst. Wenn du das nicht bist oder die Verknüpfung beenden willst, sende /unlink.`,
    wrongCode:
      "Dieser Code ist falsch, verbraucht oder abgelaufen. Hol dir in den Einstellungen des Portals einen neuen.",
    addressTaken:
      "Dieser Chat ist mit einem anderen Konto verknüpft. Sende zuerst /unlink und dann den Code noch einmal.",
    invitationForOther:
      "Diese Einladung gilt für eine andere Adresse. Sende den Code von dort oder bitte um einen neuen.",
    linkReplaced: (portalUrl) =>
      `Dieser Chat ist nicht mehr verknüpft, weil ein anderer an seine Stelle getreten ist. Wenn du das nicht warst, verknüpfe diesen Chat in den Einstellungen des Portals erneut.${portalUrl ? ` ${portalUrl}` : ""}`,
    linkedByInvitation: (channel, address, portalUrl) =>
      `Über eine Einladung wurde ${address} (${channel}) mit deinem Konto verknüpft. Diese Adresse kann jetzt in deinem Namen antworten. Wenn sie nicht dir gehört, hebe die Verknüpfung in den Einstellungen des Portals auf.${portalUrl ? ` ${portalUrl}` : ""}`,
    howToLink: (portalUrl) =>
      `Dieser Chat ist mit keinem Konto verknüpft. Hol dir in den Einstellungen des Portals einen Code und sende ihn hierher.${portalUrl ? ` ${portalUrl}` : ""}`,
    unlinked: "Dieser Chat ist nicht mehr verknüpft.",
    newThread: "Ein neuer Thread hat begonnen.",
    newThreadWith: (assistant) => `Ein neuer Thread mit ${assistant} hat begonnen.`,
    replyToContinue: "Um darin zu schreiben, antworte auf diese Nachricht.",
    inboundOff: (portalUrl) =>
      `Diese Nachricht wurde nicht weitergegeben, weil du „Meine Nachrichten von hier annehmen“ ausgeschaltet hast. Schalte es in den Einstellungen des Portals ein und sende sie noch einmal.${portalUrl ? ` ${portalUrl}` : ""}`,
    unknownAssistant: (commands) =>
      `Keiner deiner Assistenten heißt so, deshalb hat kein Thread begonnen. ${commands.length > 0 ? `Du kannst senden:\n${commands.join("\n")}` : "Sende /new ohne Namen."}`,
    tooManyCodes: (minutes) =>
      `Aus diesem Chat kamen zu viele Codes. Warte ${minutes === 1 ? "eine Minute" : `${minutes} Minuten`}, hol dir dann einen neuen Code und sende ihn.`,
    editIsNoCommand:
      "Eine Bearbeitung gilt nie als Befehl oder Code, daher hat sich nichts geändert. Sende den Text als neue Nachricht.",
    editNotRead: "Diese Bearbeitung hat den Assistenten nicht erreicht. Bitte sende den neuen Text als neue Nachricht.",
    answerStands:
      "Deine Antwort ist schon gegeben, und eine Bearbeitung ändert sie nicht. Um sie zu korrigieren, schreib dem Assistenten eine neue Nachricht.",
    tooMuchText: (hours) =>
      `Diese Nachricht wurde nicht weitergegeben, weil du die Textmenge für einen Tag erreicht hast. Sende sie in ${hours === 1 ? "einer Stunde" : `${hours} Stunden`} noch einmal.`,
    quotedThreadDeleted: "Der Thread der zitierten Nachricht wurde gelöscht. Deshalb beginnt hiermit ein neuer Thread.",
    stopped: (titles) => (titles.length > 0 ? `Gestoppt: ${quoted(titles)}.` : "Gestoppt."),
    nothingRunning: "Es lief gerade nichts.",
    severalRunning: (titles) =>
      `Nichts wurde gestoppt, weil mehrere Threads laufen: ${quoted(titles)}. Zitiere mit /stop eine Antwort aus einem davon oder stoppe ihn im Portal.`,
    turnFailedOn: (channel, title) =>
      `Der Assistent konnte auf die Nachricht ${quoted([title])} aus ${channel} nicht antworten.`,
    unattended:
      "Gerade ist kein Assistent verbunden oder frei. Deine Nachricht wartet und wird gelesen, sobald einer bereit ist.",
    quoteToAnswer:
      "Falls du auf die letzte Antwort in diesem Chat reagieren wolltest, zitiere sie: Sie kam aus einem anderen Thread.",
    tooManyWaiting:
      "Diese Nachricht wurde nicht weitergegeben, weil zu viele deiner Nachrichten auf einen Assistenten warten. Sende sie später noch einmal oder stoppe die anderen zuerst mit /stop oder im Portal.",
    turnFailed: "Der Assistent konnte darauf nicht antworten. Bitte versuch es noch einmal.",
  },
  alerts: {
    firing: "🔴 Alarm",
    resolved: "✅ Behoben",
    more: (instances) => (instances === 1 ? "und ein weiterer" : `und ${instances} weitere`),
    open: "Details",
  },
  hook: {
    mayUse: (tool, folder) => `Darf ich ${tool} in ${folder} verwenden?`,
    allow: "Erlauben",
    deny: "Ablehnen",
    mayFollowPlan: "Darf ich diesen Plan umsetzen?",
    approvePlan: "Umsetzen",
    keepPlanning: "Weiter planen",
    cut: "Das ist zu lang für die Anzeige und wurde gekürzt. Zustimmen kannst du nur im Terminal.",
    chooseSeveral: "Um mehrere zu wählen, schreib ihre Namen.",
    ranAnyway: (tool) => `Dein Nein kam zu spät: ${tool} war im Terminal schon erlaubt und wurde ausgeführt.`,
    finished: "Ich bin fertig.",
  },
};
