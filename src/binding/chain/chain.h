/* What the files of the chain's binding share. */
#ifndef PACILE_BINDING_CHAIN_CHAIN_H
#define PACILE_BINDING_CHAIN_CHAIN_H

#include "binding/binding.h"
#include "core/chain/features.h"
#include "core/chain/weights.h"

#define BIND_DICTIONARY "pacile.chain.dictionary"
#define BIND_EXAMPLE "pacile.chain.example"
#define BIND_TAGGER "pacile.chain.tagger"

typedef struct {
  pc_example example;
  const pc_dictionary *dictionary; /* which numbered its features, and which it keeps alive */
  size_t highest_feature, highest_tag;
} bind_example;

/* Pushes an empty dictionary. */
pc_dictionary *bind_new_dictionary(lua_State *L);
/* Makes room in the dictionary at index for so many more features and words. */
void bind_reserve_features(lua_State *L, int index, size_t features, size_t words);

/* An example that these weights can score. */
const bind_example *bind_check_example(lua_State *L, int index, const pc_dictionary *dictionary,
                                       const pc_weights *weights);

/* The features that a short word has by itself, which fill a cache line with it. */
typedef struct {
  char bytes[15];
  uint8_t length;
  uint32_t features[PC_WORD_KEYS];
} bind_known_word;

enum { BIND_KNOWN_WORDS = 1 << 13 };

/* Finished weights, and the dictionary that numbers their features. */
typedef struct {
  pc_dictionary *dictionary;
  pc_weights weights;
  bind_known_word *words; /* the latest with each hash */
} bind_tagger;

typedef struct {
  double cells[2048];
} bind_short_sequence;

/*
 * Reads arguments 2 to 5 as dictionary:encode does, keeps two more, and pushes one value. An example that
 * fits lies in `space`, so that it leaves no garbage.
 */
pc_example bind_read_sequence(lua_State *L, const bind_tagger *tagger, bind_short_sequence *space);

/* Zeroed memory that lives as long as the object at `owner`, in one of its user values. */
void *bind_keep_zeros(lua_State *L, int owner, int slot, size_t count, size_t item_size);

/* Gives the weights their rows and cells, in the first BIND_WEIGHT_SLOTS user values of `owner`. */
enum { BIND_WEIGHT_SLOTS = 4 };
void bind_keep_weights(lua_State *L, int owner, pc_cell_count cells, pc_weights *weights);

/* A buffer that an object reuses from call to call. It is safe to use until the next allocation. */
typedef struct {
  void *start;
  size_t bytes;
} bind_buffer;

/* Leaves one value on the stack, which keeps the buffer alive. */
void *bind_borrow_buffer(lua_State *L, int owner, int slot, bind_buffer *buffer, double bytes);

/* Copies between a matrix and rows that are `stride` apart. */
void bind_push_unpadded(lua_State *L, const double *cells, size_t rows, size_t columns, size_t stride);
void bind_copy_padded(const pc_matrix *x, size_t stride, double *out);

/* These add to the table on top of the stack. */
void bind_add_dictionary(lua_State *L);
void bind_add_trainer(lua_State *L);
void bind_add_tagger(lua_State *L);
void bind_add_decoder(lua_State *L);

#endif
