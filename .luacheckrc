std = "lua54"
max_line_length = 120
include_files = { "**/*.lua", "bin/pacile", "rockspec/*.rockspec", ".luacheckrc" }
exclude_files = { "build" }
files["tests"] = { std = "lua54+busted" }
files["tests/host"] = { read_globals = { "host" } }
-- Type stubs declare arguments and have no bodies.
files["lua/pacile/types"] = { unused = false }
