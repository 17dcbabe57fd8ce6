import { graphql } from "../generated/gql.ts";

graphql(`
  fragment Question on Question {
    id
    state
    detail
    freeText
    expiresAt
    choices { id label }
    answer { choiceId text via at }
    approval { state quorum approvers { personId name asked } votes { personId name approved } }
  }
`);

export const OPEN_QUESTIONS = graphql(`
  query OpenQuestions { me { openQuestions { id message { id threadId } } } }
`);

export const LISTED_QUESTION = graphql(`
  query ListedQuestion($id: ID!) {
    question(id: $id) {
      ...Question
      message { id text createdAt thread { id title assistant { label } } }
    }
  }
`);

export const ANSWER_QUESTION = graphql(`
  mutation AnswerQuestion($input: AnswerQuestionInput!) { answerQuestion(input: $input) { question { ...Question } } }
`);
