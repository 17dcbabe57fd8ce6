import { graphql } from "../generated/gql.ts";

graphql(`
  fragment Health on Health { state sentence }
`);

graphql(`
  fragment ChannelSetting on ChannelSetting {
    channel { id label labels { language text } symbol icon color available enabled linksDevices constraint }
    reachable
    acceptsInbound
    address
    health { ...Health }
    decision { verdict reason sentence }
  }
`);

graphql(`
  fragment Rule on Rule { id topic channelId warning }
`);

graphql(`
  fragment Agent on Agent { id name sendOnly expiresAt lastUsedAt }
`);

graphql(`
  fragment Person on Person {
    id
    channels { ...ChannelSetting }
    devices { id label createdAt }
    rules { ...Rule }
    agents { ...Agent }
    canCreateAgents
    preferences { locale timeZone quietHours { from until } unseenDelaySeconds fallbackChannel digest }
  }
`);

graphql(`
  fragment LinkStep on LinkStep { message url expiresAt }
`);

export const SETTINGS_CHANGED = graphql(`
  subscription SettingsChanged { settings { ...Person } }
`);

export const SET_REACHABLE = graphql(`
  mutation SetReachable($input: SetReachableInput!) { setReachable(input: $input) { setting { reachable } } }
`);

export const CONNECT_CHANNEL = graphql(`
  mutation ConnectChannel($input: ChannelInput!) { connectChannel(input: $input) { step { ...LinkStep } } }
`);

export const LINK_CODE = graphql(`
  subscription LinkCode($channel: ID!) { linkCode(channel: $channel) { expiresAt blockedUntil } }
`);

export const CANCEL_LINK_CODE = graphql(`
  mutation CancelLinkCode($input: ChannelInput!) { cancelLinkCode(input: $input) { setting { reachable } } }
`);

export const UNLINK_CHANNEL = graphql(`
  mutation UnlinkChannel($input: ChannelInput!) { unlinkChannel(input: $input) { setting { reachable } } }
`);

export const TOPIC_SUGGESTIONS = graphql(`
  query TopicSuggestions { me { topics } topicKinds { kind description example } }
`);

export const RULE_PREVIEW = graphql(`
  query RulePreview($topic: String!) {
    rulePreview(topic: $topic, first: 4) { nodes { id title } pageInfo { hasNextPage } }
  }
`);

export const REPLIES_WAITING_ON_RULE = graphql(`
  query RepliesWaitingOnRule($id: ID!) { repliesWaitingOnRule(id: $id) }
`);

export const CREATE_RULE = graphql(`
  mutation CreateRule($input: CreateRuleInput!) { createRule(input: $input) { rule { id } } }
`);

export const UPDATE_RULE = graphql(`
  mutation UpdateRule($input: UpdateRuleInput!) { updateRule(input: $input) { rule { id } } }
`);

export const DELETE_RULE = graphql(`
  mutation DeleteRule($input: IdInput!) { deleteRule(input: $input) { deletedId } }
`);

export const CREATE_AGENT = graphql(`
  mutation CreateAgent($input: CreateAgentInput!) { createAgent(input: $input) { token } }
`);

export const REVOKE_AGENT = graphql(`
  mutation RevokeAgent($input: IdInput!) { revokeAgent(input: $input) { deletedId } }
`);

export const SET_PREFERENCES = graphql(`
  mutation SetPreferences($input: SetPreferencesInput!) { setPreferences(input: $input) { person { id } } }
`);

export const INIT_PREFERENCES = graphql(`
  mutation InitPreferences($input: InitPreferencesInput!) { initPreferences(input: $input) { person { id } } }
`);

export const REVOKE_TOKENS = graphql(`
  mutation RevokeTokens($input: RevokeTokensInput!) { revokeTokens(input: $input) { subject } }
`);

graphql(`
  fragment GivenAnswer on QuestionEvent {
    id
    at
    via
    method
    choiceIndex
    question { id choices { label } answer { text } message { id text thread { id } } }
  }
`);

export const ANSWERS = graphql(`
  query Answers($after: String) {
    answers(first: 5, after: $after) { nodes { ...GivenAnswer } pageInfo { hasNextPage endCursor } }
  }
`);
