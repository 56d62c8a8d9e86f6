-- Values in high precision, from tests/fixtures/precise.py.
local scratch = require "tests.support.scratch"

return require("cjson").decode(scratch.read("tests/fixtures/precise.json"))
