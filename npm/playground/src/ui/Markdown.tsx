import { Lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChild, VNode } from "preact";

function elements(tokens: readonly Token[]): ComponentChild[] {
  return (tokens as readonly MarkedToken[]).map(element);
}

function element(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case "paragraph":
      return <p>{elements(token.tokens)}</p>;
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
    case "em":
      return <token.type>{elements(token.tokens)}</token.type>;
    case "list":
      return (
        <ul>
          {token.items.map((item) => (
            <li>{elements(item.tokens)}</li>
          ))}
        </ul>
      );
    case "table":
      return (
        <table>
          <thead>
            <tr>
              {token.header.map((cell) => (
                <th>{elements(cell.tokens)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {token.rows.map((row) => (
              <tr>
                {row.map((cell) => (
                  <td>{elements(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      );
    case "escape":
      return token.text;
    default:
      return "tokens" in token && token.tokens ? elements(token.tokens) : token.raw;
  }
}

/** Builds elements from the tokens, so no HTML is ever parsed. */
export function Markdown({ text }: { text: string }): VNode {
  return <div class="markdown">{elements(Lexer.lex(text))}</div>;
}
