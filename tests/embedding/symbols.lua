-- What the symbol tables of a build show: its exports, its data, and what it asks of the C library.
local scratch = require "tests.support.scratch"

local function listed(command, pattern)
  local output, errors, status = scratch.run(command:gsub("BUILD", arg[1]))
  assert(status == 0 and output ~= "", errors)
  local names = {}
  for line in output:gmatch("[^\n]+") do
    names[#names + 1] = line:match(pattern)
  end
  return names
end

local function expect_names(expected, names)
  assert(table.concat(names, " ") == expected, ("expected %q, found %q"):format(expected, table.concat(names, " ")))
end

expect_names("luaopen_pacile_core", listed("nm -D --defined-only BUILD/pacile/core.so", "^%x+ %a (.*)"))
expect_names("luaopen_pacile_core pacile_preload", listed("nm -g --defined-only BUILD/libpacile.a", "^%x+ %a (.*)"))

-- Constants that hold addresses are in .data.rel.ro, which is read-only once it is loaded.
for _, section in ipairs(listed("size -A BUILD/pacile.o", "^(%S+)%s+[1-9]")) do
  local writable = section:find("^%.t?bss") or section:find("^%.t?data") and not section:find("^%.data%.rel%.ro")
  assert(not writable, "there is a mutable global in " .. section)
end

-- These allocate outside the state, print, exit, or keep state of their own.
local BARRED = " malloc calloc realloc free aligned_alloc posix_memalign mmap strdup qsort printf fprintf puts exit "
  .. "rand srand lgamma strtok strerror setlocale localeconv signal sigaction "
for _, name in ipairs(listed("nm -u BUILD/pacile.o", "U ([%w_]+)")) do
  assert(not BARRED:find(" " .. name .. " ", 1, true), "the module calls " .. name)
end
print "symbols: two exports, no mutable globals, no malloc"
