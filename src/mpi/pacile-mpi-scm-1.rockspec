rockspec_format = "3.0"
package = "pacile-mpi"
version = "scm-1"
-- `luarocks make` builds the checkout and ignores this.
source = { url = "git+file:///path/to/pacile" }
description = {
  summary = "Lets pacile certify on many machines, by Open MPI",
  detailed = "Adds `pacile certify --mpi`. It needs Open MPI's mpicc to build, and its mpirun to run.",
  license = "MIT",
}
dependencies = { "lua >= 5.3, < 5.6", "pacile" }
build = {
  type = "make",
  build_target = "mpi-rock-build",
  build_variables = { LUA = "$(LUA)", CFLAGS = "$(CFLAGS)", LIBFLAG = "$(LIBFLAG)", LUA_CFLAGS = "-I$(LUA_INCDIR)" },
  install_target = "mpi-rock-install",
  install_variables = { LIBDIR = "$(LIBDIR)" },
  copy_directories = {},
}
