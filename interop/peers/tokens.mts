// Prints how many tokens of o200k_base each string of the JSON array on standard input has.
import { text } from "node:stream/consumers";
import { getEncoding } from "js-tiktoken";

const texts: string[] = JSON.parse(await text(process.stdin));
const encoding = getEncoding("o200k_base");
console.log(JSON.stringify(texts.map((each) => encoding.encode(each).length)));
