/* Trees in the parts that a file keeps. */
#include "core/trees/parts.h"

#include "binding/trees/trees.h"

/* to_parts(binning, trees): a string for each part. */
static int to_parts(lua_State *L) {
  const pc_binning *binning = bind_check_binning(L, 1);
  pc_bytes trees = bind_check_bytes(L, 2), *from[PC_TREE_PARTS];
  uint8_t *starts[PC_TREE_PARTS], *ends[PC_TREE_PARTS], **to[PC_TREE_PARTS];
  for (size_t part = 0; part < PC_TREE_PARTS; part++) {
    starts[part] = ends[part] = bind_scratch(L, (size_t)(trees.end - trees.next), 1);
    from[part] = &trees;
    to[part] = &ends[part];
  }
  if (!pc_copy_tree_parts(binning, from, to))
    bind_error(L, "the trees are cut short, or have a feature out of range");
  for (size_t part = 0; part < PC_TREE_PARTS; part++)
    lua_pushlstring(L, (const char *)starts[part], (size_t)(ends[part] - starts[part]));
  return PC_TREE_PARTS;
}

/* from_parts(binning, part, ...) */
static int from_parts(lua_State *L) {
  const pc_binning *binning = bind_check_binning(L, 1);
  pc_bytes parts[PC_TREE_PARTS], *from[PC_TREE_PARTS];
  uint8_t *end = NULL, **to[PC_TREE_PARTS];
  size_t size = 0;
  for (int part = 0; part < PC_TREE_PARTS; part++) {
    parts[part] = bind_check_bytes(L, 2 + part);
    size += (size_t)(parts[part].end - parts[part].next);
    from[part] = &parts[part];
    to[part] = &end;
  }
  const uint8_t *start = end = bind_scratch(L, size, 1);
  if (!pc_copy_tree_parts(binning, from, to))
    bind_error(L, "the parts of the trees do not fit together");
  lua_pushlstring(L, (const char *)start, (size_t)(end - start));
  return 1;
}

void bind_add_tree_parts(lua_State *L) {
  static const luaL_Reg functions[] = {{"to_parts", to_parts}, {"from_parts", from_parts}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
