import { graphql } from "../generated/gql.ts";

export const SETTINGS = graphql(`
  query Settings {
    channels {
      id enabled available
      settings {
        holdWhileOff drafts idleSeconds maxOpenTurns assistantId maxTextLength sendsPerSecond
        behaviour { answer replyTool session }
      }
    }
    gateways { id url channels connections { id provider } }
    webhooks { id url types assistantId batchSize enabled lagSeconds lastError }
    eventCursors { oldest }
  }
`);

export const CONFIGURE_CHANNEL = graphql(`
  mutation ConfigureChannel($input: ConfigureChannelInput!) { configureChannel(input: $input) { channel { id } } }
`);

export const PUT_HOSTED_CHANNEL = graphql(`
  mutation PutHostedChannel($input: PutHostedChannelInput!) { putHostedChannel(input: $input) { channel { id } } }
`);

export const PUT_ASSISTANT = graphql(`
  mutation PutAssistant($input: PutAssistantInput!) { putAssistant(input: $input) { assistant { id } } }
`);

export const PUT_GATEWAY = graphql(`
  mutation PutGateway($input: PutGatewayInput!) { changed: putGateway(input: $input) { secret } }
`);

export const ROTATE_GATEWAY = graphql(`
  mutation RotateGateway($input: IdInput!) { changed: rotateGatewaySecret(input: $input) { secret } }
`);

export const DELETE_GATEWAY = graphql(`
  mutation DeleteGateway($input: IdInput!) { deleted: deleteGateway(input: $input) { deletedId } }
`);

export const PUT_WEBHOOK = graphql(`
  mutation PutWebhook($input: PutWebhookInput!) { changed: putWebhook(input: $input) { secret } }
`);

export const ROTATE_WEBHOOK = graphql(`
  mutation RotateWebhook($input: IdInput!) { changed: rotateWebhookSecret(input: $input) { secret } }
`);

export const DELETE_WEBHOOK = graphql(`
  mutation DeleteWebhook($input: IdInput!) { deleted: deleteWebhook(input: $input) { deletedId } }
`);
