import type { Wording } from "./wording.ts";

const quoted = (titles: readonly string[]): string => titles.map((title) => `“${title}”`).join(", ");

export const en: Wording = {
  portalConstraint: "The portal cannot be turned off: every reply is in its thread.",
  reasons: {
    PUSHED: (channel) => `Replies in this thread go to ${channel}.`,
    ORIGIN_ANSWER: (channel) => `Answers go back to the conversation on ${channel}.`,
    SHOWN_IN_PORTAL: () => "Every reply is shown in the portal.",
    HEALTH_UNDETERMINED: (channel) => `Could not check ${channel}. Replies may still be sent.`,
    FALLBACK: (channel) =>
      `This reply goes to ${channel}, your fallback, because another channel could not take it or brought no answer.`,

    CHANNEL_UNAVAILABLE: (channel) => `${channel} is not set up on this installation. Its operator can set it up.`,
    CHANNEL_DISABLED: (channel) => `The operator has switched ${channel} off. Only they can switch it back on.`,
    NOT_LINKED: (channel) => `${channel} is not linked. Link it in your settings.`,
    LINK_REJECTED: (channel) => `${channel} refused your address. Write to the assistant there, or link it again.`,
    NOT_IN_PUSH_SET: (channel) => `This thread does not push to ${channel}. Turn it on for this thread.`,
    NOT_REACHABLE: (channel) => `${channel} is off in your settings. Turn it on there to get replies.`,
    PUSHED_OFF: (channel) => `You turned ${channel} off for this thread. Turn it on to get answers there again.`,
    TOOL_MODE: (channel) =>
      `Answers stay in the portal. They reach ${channel} only if the assistant sends one there itself.`,
    NOT_CURRENT_THREAD: (channel) =>
      `Your chat on ${channel} has moved on from this thread. Turn ${channel} on here to get its replies too.`,
    NOT_ASKED_HERE: (channel) =>
      `The group on ${channel} gets only answers to what is written in it. Ask there to be answered there.`,
    HISTORY: (channel) => `This reply is from before ${channel} was last turned on. Only later replies are sent.`,
    SEEN_IN_PORTAL: () =>
      "You had already seen this reply in the portal. Turn off the wait in your settings to get such replies too.",
    EXPIRED: (channel) => `This reply waited too long for ${channel}. You can send it again.`,
    REROUTED: (channel) => `${channel} cannot take replies for now.`,
    DELETED: () => "The thread was deleted before this reply was sent.",

    QUEUED: (channel) => `Waiting for its turn to go to ${channel}.`,
    WINDOW_CLOSED: (channel) =>
      `${channel} takes replies only for 24 hours after you write there. Write to the assistant there, and waiting replies follow.`,
    QUIET_HOURS: (_channel, until) => `These are your quiet hours. Replies wait until ${until}.`,
    WAITING_UNSEEN: (channel) =>
      `Replies wait a moment, and go to ${channel} only if you have not seen them in the portal.`,
    RATE_LIMITED: (channel) => `${channel} asked us to slow down. Replies go out as soon as it allows.`,
    PROVIDER_UNAVAILABLE: (channel) => `${channel} cannot be reached. Replies wait and are tried again.`,
    CREDENTIALS_REFUSED: (channel) =>
      `${channel} refused this installation's credentials. Replies wait until the operator renews them.`,

    PROVIDER_REFUSED: (channel) => `${channel} refused this reply. You can try sending it again.`,
    OUTCOME_UNKNOWN: (channel) =>
      `${channel} did not say whether this reply arrived. It is tried once more, so you may get it twice.`,
    RENDER_FAILED: (channel) => `This reply could not be prepared for ${channel}. You can read it in the portal.`,
    RETRACTED: () => "The assistant withdrew this reply before it was sent.",
    SUPERSEDED: (channel) => `This was out of date before it went to ${channel}, so it was not sent.`,
    QUESTION_CLOSED: (channel) => `This question ended before it was sent to ${channel}. The portal shows how.`,
    IN_DIGEST: (channel) =>
      `This reply is part of a digest on ${channel}. Turn digests off in your settings to get each reply by itself.`,
  },
  unconfirmed: (channel) => `${channel} never said whether this reply arrived. If it did not, you can send it again.`,
  failedOnWindow: (channel) =>
    `${channel} dropped this reply, because you had not written there for 24 hours. Write to the assistant there to get replies again.`,
  switchedOffMeanwhile: (channel) =>
    `This reply was still waiting when this thread stopped pushing to ${channel}, so it was not sent.`,
  expiredByAssistant: (channel) => `The assistant's deadline for this reply passed before it could go to ${channel}.`,
  correction: "Correction:",
  retraction: (completedAt) => `The assistant has withdrawn its reply of ${completedAt}.`,
  digest: {
    summary: (replies, portalUrl) =>
      `${replies} replies were waiting. These are the latest, and all are in the portal${portalUrl ? `: ${portalUrl}` : "."}`,
    lastReply: "The last reply:",
  },
  goesInstead: (fallback) => `Your fallback, ${fallback}, is used instead.`,
  goesInsteadLater: (fallback) => `A reply that has waited five minutes goes to your fallback, ${fallback}.`,
  health: {
    LINKED: () => "Linked.",
    NOT_LINKED: () => "Not linked.",
    UNDETERMINED: () => "Could not check. Replies may still be sent.",
    REJECTED: (channel) => `${channel} refused your address. You may have blocked or removed the assistant.`,
  },
  topicKinds: {
    agent: "Threads of this agent.",
    model: "Threads that use this model.",
    tag: "Threads with this tag.",
    context: "Threads in this context, or in one under it.",
    origin: "Threads that started on this channel.",
  },
  ruleWarnings: {
    unknownKind: (kinds) =>
      `This rule matches nothing. Write its topic as kind:value, with one of these kinds: ${kinds}.`,
    noValue: "This rule matches nothing. Add a value after the colon.",
    unknownOrigin: "This rule matches no new thread, because no installed channel has that id.",
    notInstalled: (channelId) => `This rule sends nothing, because the channel ${channelId} is not installed.`,
  },
  linkStep: (message, channel) =>
    `Send ${message} to the assistant in a personal chat on ${channel}, within 15 minutes.`,
  overflow: (portalUrl) => (portalUrl ? `The rest is in the portal: ${portalUrl}` : "The rest is in the portal."),
  unnamedAssistant: "Assistant",
  untitled: "New thread",
  attachments: {
    photo: "Photo",
    video: "Video",
    audio: "Audio",
    voice: "Voice note",
    file: "File",
    sticker: "Sticker",
    location: "Location",
    contact: "Contact",
    poll: "Poll",
    other: "Message that cannot be read here",
  },
  files: {
    fetching: "This file is still being fetched.",
    tooLarge: (mebibytes) => `This file is too large. The limit is ${mebibytes} MB.`,
    tooLargeOn: (channel, mebibytes) =>
      `This file is too large. ${channel} passes on ${mebibytes} MB at most, and the portal takes more.`,
    overQuota: "There is no room for this file. Delete a thread with files, and send it again.",
    tooMany: (most) => `A message can have ${most} files at most. Send this one separately.`,
    unavailable: "This file could not be fetched. Please send it again.",
    notSent: (names, portalUrl) =>
      `Could not be sent here: ${names.map((name) => `“${name}”`).join(", ")}. Open ${names.length > 1 ? "them" : "it"} in the portal${portalUrl ? `: ${portalUrl}` : "."}`,
    namedInstead: (channel, count) =>
      `${channel} could not take ${count} of this reply's files, so the text names ${count > 1 ? "them" : "it"} instead.`,
    notReceived: (name, why) => `“${name}” did not reach the assistant. ${why}`,
  },
  excerpts: {
    forward: (author) => (author ? `Forwarded from ${author}` : "Forwarded"),
    quote: (author) => (author ? `Quoting ${author}` : "Quoting"),
    threadStart: (author) => (author ? `Start of the thread, by ${author}` : "Start of the thread"),
    beforeEdit: () => "An earlier message, before its edit",
  },
  marks: { edited: "Edited message", late: (writtenAt) => `Arrived late. Written at ${writtenAt}` },
  questions: {
    deadline: (time) => `Open until ${time}.`,
    replyWithChoice: "Reply to this message with one of these.",
    replyInWords: "Reply to this message with your answer.",
    orOwnWords: "You can also reply in your own words.",
    answerInPortal: "Please answer this question in the portal.",
    pressButton: "Press a button to answer.",
    onlyIfQuoted: "A typed answer counts only if it quotes this message.",
    answeredWith: (label) => `Answered: ${label}`,
    answered: "This question has been answered.",
    expired: "This question expired without an answer.",
    withdrawn: "This question was withdrawn.",
    alreadyEnded: (outcome) => `That question is no longer open, so nothing has changed.\n${outcome}`,
    waiting: "The assistant is waiting for your answer to a question.",
    whileWaiting: "Your message will be read afterwards. To end the wait without an answer, send /stop.",
    named: (question) => `The question is: “${question}”`,
    reminder: (question) => `Reminder: “${question}” still waits for your answer.`,
    howToAnswer: {
      buttons: "To answer, press one of its buttons, or quote the question and send one of its choices.",
      choices: "To answer, quote the question and send one of its choices.",
      words: "To answer, quote the question and send your answer.",
    },
    inPortal: (portalUrl) => `You can read and answer it in the portal${portalUrl ? `: ${portalUrl}` : "."}`,
    refusals: {
      unclear:
        "That was not taken as an answer, since it may be meant for something else. If it is, please quote the message that you mean.",
      notExplicit: "That was not taken as an answer, since it does not quote the question.",
      severalChoices: "That was not taken as an answer, since it fits more than one choice.",
      notAChoice: "The question is still open: that was not taken as its answer.",
      changedPress:
        "That was not taken as an answer, since you changed it or added to it. What you wrote is kept in the thread, and the question is still open.",
      incomplete:
        "Part of that question has not reached this chat, so it is still open. Please answer it in the portal.",
      unknownButton: "That button belongs to no open question of yours in this chat, so nothing has changed.",
    },
  },
  approvals: {
    approve: "Approve",
    reject: "Reject",
    needs: (quorum) => (quorum === 1 ? "One approval is needed." : `${quorum} approvals are needed.`),
    alsoAsked: (names) => `Also asked: ${names}.`,
    waitsForOthers: "You have approved. It still waits for others.",
    approvedBy: (names) => `Approved by ${names}`,
    rejectedBy: (name) => `Rejected by ${name}`,
    expired: "This request expired without enough approvals.",
    withdrawn: "This request was withdrawn.",
    erasedPerson: "a deleted account",
    ended: (question, outcome) => `“${question}”\n${outcome}`,
    turnWaits: "The assistant is waiting for other people's approval.",
  },
  notices: {
    linked: (account) =>
      `This chat is now linked to the account ${account}, which can read what you write here. If that is not you, or to end the link, send /unlink.`,
    wrongCode: "That code is wrong, used or expired. Get a new one in the portal's settings.",
    addressTaken: "This chat is linked to another account. Send /unlink first, then the code again.",
    invitationForOther: "This invitation is for another address. Send the code from there, or ask for a new one.",
    linkReplaced: (portalUrl) =>
      `This chat is no longer linked, because another one has taken its place. If that was not you, link this chat again in the portal's settings.${portalUrl ? ` ${portalUrl}` : ""}`,
    linkedByInvitation: (channel, address, portalUrl) =>
      `An invitation has linked ${address} on ${channel} to your account, so that address can now answer in your name. If it is not yours, unlink it in the portal's settings.${portalUrl ? ` ${portalUrl}` : ""}`,
    howToLink: (portalUrl) =>
      `This chat is not linked to an account. Get a code in the portal's settings and send it here.${portalUrl ? ` ${portalUrl}` : ""}`,
    unlinked: "This chat is no longer linked.",
    newThread: "Started a new thread.",
    newThreadWith: (assistant) => `Started a new thread with ${assistant}.`,
    replyToContinue: "To write in it, reply to this message.",
    inboundOff: (portalUrl) =>
      `This message was not passed on, because you have turned off “Take my messages from here”. Turn it on in the portal's settings, and send it again.${portalUrl ? ` ${portalUrl}` : ""}`,
    unknownAssistant: (commands) =>
      `No assistant of yours has that name, so no thread was started. ${commands.length > 0 ? `You can send:\n${commands.join("\n")}` : "Send /new without a name."}`,
    tooManyCodes: (minutes) =>
      `Too many codes were tried from this chat. Wait ${minutes === 1 ? "a minute" : `${minutes} minutes`}, then get a new code and send it.`,
    editIsNoCommand: "An edit is never a command or a link code, so nothing has changed. Send it as a new message.",
    editNotRead: "That edit did not reach the assistant. Please send the new text as a new message.",
    answerStands:
      "Your answer was already given, and an edit does not change it. To correct it, write to the assistant in a new message.",
    tooMuchText: (hours) =>
      `This message was not passed on, because you have reached the limit on text for one day. Send it again in ${hours === 1 ? "an hour" : `${hours} hours`}.`,
    quotedThreadDeleted: "The thread of the message that you quoted was deleted, so this starts a new thread.",
    stopped: (titles) => (titles.length > 0 ? `Stopped ${quoted(titles)}.` : "Stopped."),
    nothingRunning: "Nothing was running.",
    severalRunning: (titles) =>
      `Nothing was stopped, because several threads are running: ${quoted(titles)}. Quote a reply of one with /stop, or stop it in the portal.`,
    turnFailedOn: (channel, title) => `The assistant could not answer the message ${quoted([title])} from ${channel}.`,
    unattended: "No assistant is connected or free right now. Your message waits, and will be read as soon as one is.",
    quoteToAnswer: "If you meant to answer the last reply in this chat, quote that reply: it came from another thread.",
    tooManyWaiting:
      "This message was not passed on, because too many of your messages wait for an assistant. Send it again later, or stop those first with /stop or in the portal.",
    turnFailed: "The assistant could not answer that. Please try again.",
  },
  alerts: {
    firing: "🔴 Firing",
    resolved: "✅ Resolved",
    more: (instances) => `and ${instances} more`,
    open: "Details",
  },
  hook: {
    mayUse: (tool, folder) => `May I use ${tool} in ${folder}?`,
    allow: "Allow",
    deny: "Deny",
    mayFollowPlan: "May I carry out this plan?",
    approvePlan: "Approve",
    keepPlanning: "Keep planning",
    cut: "This is too long to show, and has been cut. You can say yes only in the terminal.",
    chooseSeveral: "To choose several, write their names.",
    ranAnyway: (tool) => `Your no came too late: ${tool} had already been allowed in the terminal, and has run.`,
    finished: "I have finished.",
  },
};
