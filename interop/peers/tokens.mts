// Reads lists of texts as JSON, and prints how many tokens of o200k_base each list has.
import { text } from "node:stream/consumers";
import { getEncoding } from "js-tiktoken";

const lists: string[][] = JSON.parse(await text(process.stdin));
const encoding = getEncoding("o200k_base");
const count = (texts: string[]) => texts.reduce((sum, each) => sum + encoding.encode(each).length, 0);
console.log(JSON.stringify(lists.map(count)));
