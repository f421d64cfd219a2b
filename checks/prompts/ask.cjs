// Asks one question with Inquirer or clack, and prints the answer. usage: ask.cjs LIBRARY KIND
const inquirer = require("@inquirer/prompts");
const clack = require("@clack/prompts");

const message = "Which region?";
const choices = ["us-east", "eu-west", "ap-south"];
const options = choices.map((value) => ({ value }));

/** @type {Record<string, () => Promise<unknown>>} */
const questions = {
  "inquirer select": () => inquirer.select({ message, choices }),
  "inquirer numbered": () => inquirer.rawlist({ message, choices }),
  "inquirer multi": () => inquirer.checkbox({ message, choices }),
  "inquirer confirm": () => inquirer.confirm({ message: "Deploy now?" }),
  "inquirer text": () => inquirer.input({ message: "Project name", default: "shop" }),
  "clack select": () => clack.select({ message, options }),
  "clack multi": () => clack.multiselect({ message, options }),
  "clack confirm": () => clack.confirm({ message: "Deploy now?" }),
  "clack text": () => clack.text({ message: "Project name", placeholder: "shop" }),
};

questions[process.argv.slice(2).join(" ")]().then((answer) => console.log(`GOT ${answer}`));
