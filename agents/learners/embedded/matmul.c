// The two matrix products of assembly/matmul.ts, for processors whose vectors are wider than WebAssembly's.
// Each sum runs in the same order as there, with the same fused multiply-add, so the results have the same bits.
#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

// Columns come in panels of 8. A vector holds two panels or one, and a tile's sums nearly fill the registers.
#ifdef __AVX512F__
typedef __m512 vector;
enum { LANES = 16, TILE_ROWS = 8, TILE_VECTORS = 3 };
#define splat _mm512_set1_ps
#define madd _mm512_fmadd_ps

INLINE vector load_panels(const float *first, const float *second) {
  return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(first)), _mm256_loadu_ps(second), 1);
}

INLINE void finish(float *out, const float *start, vector sum, int columns) {
  __mmask16 mask = columns < LANES ? 0xff : 0xffff;
  if (start) sum = _mm512_add_ps(sum, _mm512_maskz_loadu_ps(mask, start));
  _mm512_mask_storeu_ps(out, mask, sum);
}
#else
typedef __m256 vector;
enum { LANES = 8, TILE_ROWS = 4, TILE_VECTORS = 3 };
#define splat _mm256_set1_ps
#define madd _mm256_fmadd_ps

INLINE vector load_panels(const float *first, const float *second) { return _mm256_loadu_ps(first); }

INLINE void finish(float *out, const float *start, vector sum, int columns) {
  if (start) sum = _mm256_add_ps(sum, _mm256_loadu_ps(start));
  _mm256_storeu_ps(out, sum);
}
#endif

// out[row][column] = start[row][column] + Σ left[row][step] · right[step][column]. Strides count floats.
typedef struct {
  float *out;
  const float *start, *left, *right;
  ptrdiff_t rows, columns, steps;
  ptrdiff_t left_row, left_step, right_panel, right_step;
} Product;

INLINE void tile(Product p, ptrdiff_t row, ptrdiff_t column, const int rows, const int vectors) {
  vector sums[TILE_ROWS][TILE_VECTORS];
  UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] = splat(0);
  const float *left = p.left + row * p.left_row, *right = p.right + column / 8 * p.right_panel;
  // A last vector with only one panel to hold reads it twice.
  ptrdiff_t last_gap = column + vectors * LANES > p.columns ? 0 : p.right_panel;
  for (ptrdiff_t step = 0; step < p.steps; step++, left += p.left_step, right += p.right_step) {
    vector factors[TILE_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) {
      const float *panel = right + v * (LANES / 8) * p.right_panel;
      factors[v] = load_panels(panel, panel + (v == vectors - 1 ? last_gap : p.right_panel));
    }
    UNROLLED for (int r = 0; r < rows; r++) {
      vector value = splat(left[r * p.left_row]);
      UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] = madd(value, factors[v], sums[r][v]);
    }
  }
  UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++) {
    ptrdiff_t at = (row + r) * p.columns + column + v * LANES;
    finish(p.out + at, p.start ? p.start + at : NULL, sums[r][v], p.columns - column - v * LANES);
  }
}

INLINE void strip(Product p, ptrdiff_t column, const int vectors) {
  ptrdiff_t row = 0;
  for (; row + TILE_ROWS <= p.rows; row += TILE_ROWS) tile(p, row, column, TILE_ROWS, vectors);
  if (TILE_ROWS > 4 && row < p.rows) tile(p, row, column, 4, vectors);
}

// Rows are a multiple of 4, and columns of 8.
INLINE void multiply(Product p) {
  for (ptrdiff_t column = 0; column < p.columns;) {
    ptrdiff_t left_over = (p.columns - column + LANES - 1) / LANES;
    // Two strips of two are quicker than one of three and one of one.
    int vectors = left_over == 4 ? 2 : left_over < 3 ? left_over : 3;
    if (vectors == 3) strip(p, column, 3);
    else if (vectors == 2) strip(p, column, 2);
    else strip(p, column, 1);
    column += vectors * LANES;
  }
}

// The part of Node-API that is needed. Its ABI is stable, so Node's headers need not be installed.
typedef void *Handle;
int napi_get_cb_info(Handle env, Handle call, size_t *count, Handle *values, Handle *self, void **data);
int napi_get_arraybuffer_info(Handle env, Handle value, void **bytes, size_t *length);
int napi_get_value_int32(Handle env, Handle value, int32_t *number);
int napi_create_function(Handle env, const char *name, size_t length, Handle (*body)(Handle, Handle), void *data, Handle *made);
int napi_set_named_property(Handle env, Handle object, const char *name, Handle value);

enum { MOST_NUMBERS = 7, BLOCK_ROWS = 64 };

// A call takes the arena's buffer, and then the numbers that its WebAssembly twin takes. Gives the buffer's start.
static char *read_call(Handle env, Handle call, int32_t *numbers) {
  Handle values[1 + MOST_NUMBERS];
  size_t count = 1 + MOST_NUMBERS, length;
  void *memory = NULL;
  napi_get_cb_info(env, call, &count, values, NULL, NULL);
  napi_get_arraybuffer_info(env, values[0], &memory, &length);
  for (size_t i = 1; i < count && i <= MOST_NUMBERS; i++) napi_get_value_int32(env, values[i], &numbers[i - 1]);
  return memory;
}

static Handle project(Handle env, Handle call) {
  int32_t given[MOST_NUMBERS];
  char *memory = read_call(env, call, given);
  float *out = (float *)(memory + given[0]), *start = given[1] ? (float *)(memory + given[1]) : NULL;
  float *input = (float *)(memory + given[2]), *weights = (float *)(memory + given[3]);
  ptrdiff_t rows = (given[4] + 3) / 4 * 4, depth = given[5], columns = given[6];
  multiply((Product){
      .out = out, .start = start, .left = input, .right = weights,
      .rows = rows, .columns = columns, .steps = depth,
      .left_row = depth, .left_step = 1, .right_panel = 8 * depth, .right_step = 8,
  });
  return NULL;
}

static Handle add_weight_gradient(Handle env, Handle call) {
  int32_t given[MOST_NUMBERS];
  char *memory = read_call(env, call, given);
  float *gradient = (float *)(memory + given[0]), *d_out = (float *)(memory + given[1]);
  float *input = (float *)(memory + given[2]);
  ptrdiff_t rows = given[3], depth = given[4], columns = given[5];
  for (ptrdiff_t row = 0; row < rows; row += BLOCK_ROWS) {
    multiply((Product){
        .out = gradient, .start = gradient, .left = d_out + row * columns, .right = input + row * depth,
        .rows = columns, .columns = depth, .steps = rows - row < BLOCK_ROWS ? rows - row : BLOCK_ROWS,
        .left_row = 1, .left_step = columns, .right_panel = 8, .right_step = depth,
    });
  }
  return NULL;
}

static void offer(Handle env, Handle exports, const char *name, Handle (*body)(Handle, Handle)) {
  Handle function;
  napi_create_function(env, NULL, 0, body, NULL, &function);
  napi_set_named_property(env, exports, name, function);
}

Handle napi_register_module_v1(Handle env, Handle exports) {
  offer(env, exports, "project", project);
  offer(env, exports, "addWeightGradient", add_weight_gradient);
  return exports;
}
