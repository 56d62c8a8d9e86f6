std = "lua54"
max_line_length = 120
include_files = { "**/*.lua", "bin/pacile", "**/*.rockspec", ".luacheckrc" }
exclude_files = { "build" }
files["tests"] = { std = "lua54+busted" }
files["tests/embedding"] = { read_globals = { "host" } }
files["examples/hosts"] = { read_globals = { "core", "redis", "vim", "build_model" } }
-- An exported model is made of these, and runs on any Lua.
files["lua/pacile/runtime"] = { std = "min" }
-- Type stubs declare arguments and have no bodies.
files["lua/pacile/types"] = { unused = false }
