// usage: node validate.js SCHEMA BODY COUNT
// Parses and validates the body COUNT times, prints the seconds that took, and fails if the body is
// not valid. Starting, reading the files and compiling the schema are not timed.
const fs = require('fs');
const Ajv = require('ajv/dist/2020');

const [schemaPath, bodyPath, count] = process.argv.slice(2);
const validate = new Ajv().compile(JSON.parse(fs.readFileSync(schemaPath, 'utf8')));
const body = fs.readFileSync(bodyPath, 'utf8');

const start = performance.now();
for (let i = 0; i < Number(count); i++) {
  if (!validate(JSON.parse(body))) process.exitCode = 1;
}
console.log((performance.now() - start) / 1000);
