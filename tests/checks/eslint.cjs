// ESLint's recommended rules. The tests run under Node, and the shipped shaders in a browser.
const globals = require("globals");

// A shipped shader is a template, so each {{placeholder}} is read as a number.
// An argument may then seem unused.
const template = {
  preprocess: (text) => [text.replace(/\{\{[^}]*\}\}/g, (found) => "(1)".padEnd(found.length))],
  postprocess: (messages) => messages.flat(),
};

module.exports = [
  require("@eslint/js").configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["scripts/shaders/*.mjs"], processor: template, rules: { "no-unused-vars": ["error", { args: "none" }] } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
