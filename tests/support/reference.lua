-- Values from NumPy and SciPy for a nine-row problem.
local scratch = require "tests.support.scratch"

return require("cjson").decode(scratch.read("tests/fixtures/reference.json"))
