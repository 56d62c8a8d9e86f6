rockspec_format = "3.0"
package = "pacile"
version = "0.2.0-1"
source = { url = "git+file:///path/to/pacile", tag = "v0.2.0" }
description = {
  summary = "Structured prediction with a guarantee",
  detailed = [[
Learns predictors for label sets, classes, levels, trees and rankings, each with a certificate:
a bound on its loss on new data that holds with a stated probability.]],
  license = "MIT",
}
dependencies = { "lua >= 5.3, < 5.6", "lua-cjson >= 2.1.0", "argparse >= 0.7.0" }
-- Naming cblas.h here would fail where headers live in a multiarch folder.
external_dependencies = {
  OPENBLAS = { library = "openblas" },
  ZLIB = { header = "zlib.h", library = "z" },
  UTF8PROC = { header = "utf8proc.h", library = "utf8proc" },
}
build = {
  type = "make",
  build_target = "rock-build",
  build_variables = {
    LUA = "$(LUA)",
    CFLAGS = "$(CFLAGS)",
    LIBFLAG = "$(LIBFLAG)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
    BLAS_CFLAGS = "-I$(OPENBLAS_INCDIR)/openblas -I$(OPENBLAS_INCDIR)",
    BLAS_LIBS = "-L$(OPENBLAS_LIBDIR) -Wl,-rpath,$(OPENBLAS_LIBDIR) -lopenblas",
    TEXT_CFLAGS = "-I$(ZLIB_INCDIR) -I$(UTF8PROC_INCDIR)",
    TEXT_LIBS = "-L$(ZLIB_LIBDIR) -lz -L$(UTF8PROC_LIBDIR) -Wl,-rpath,$(UTF8PROC_LIBDIR) -lutf8proc",
  },
  install_target = "rock-install",
  install_variables = {
    LUA = "$(LUA)",
    LIBDIR = "$(LIBDIR)",
    LUADIR = "$(LUADIR)",
    BINDIR = "$(BINDIR)",
    PREFIX = "$(PREFIX)",
  },
  copy_directories = { "docs" },
}
-- make/launcher.lua says why.
deploy = { wrap_bin_scripts = false }
test_dependencies = { "busted" }
test = { type = "command", script = "tests/luarocks.lua" }
