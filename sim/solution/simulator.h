/* The simulated GPU, for solutions in C. Include this file and define Calculate.
 *
 * The GPU has slow, roomy HBM and fast, scarce SRAM. Calling an instruction only queues it. Nothing
 * happens until gpu_run, which works through the compute queue and the transfer queue side by side.
 * An instruction waits until its operands are where it needs them, and for nothing else. */
#ifndef SIMULATOR_H
#define SIMULATOR_H

#include <stddef.h>

#ifdef __GNUC__
#define GPU_RESULT __attribute__((warn_unused_result))
#define GPU_PRINTF __attribute__((format(printf, 2, 3)))
#else
#define GPU_RESULT
#define GPU_PRINTF
#endif

/* Handles: never look inside one, and never pass one to free. */
typedef struct Matrix Matrix;
typedef struct Rater Rater;
typedef struct Gpu Gpu;

/* No place is 0 or 1, so that a place swapped with an axis is caught. */
typedef enum { HBM = 2, SRAM, NOWHERE } Place;

/* Yours to write. keys[i] and values[i] are single rows in HBM. In round i, take the query Q, stack
 * the first i + 1 keys and values as K and V, and commit softmax(Q * transpose(K)) * V. */
void Calculate(Matrix **keys, Matrix **values, size_t rounds, Rater *rater, Gpu *gpu);

/* This round's query: i + 1 rows, in HBM. */
Matrix *rater_next_query(Rater *rater);
/* Ends the round at once, without running the queues. The answer must be in HBM by now. */
void rater_commit(Rater *rater, Matrix *answer);

/* The transfer queue. A move does not wait for compute instructions that use its matrix. */
void gpu_to_sram(Gpu *gpu, Matrix *a);
void gpu_to_hbm(Gpu *gpu, Matrix *a);

/* Arithmetic: operands and result are in SRAM. A result is 0x0 and nowhere until it has been run.
 * A `scalar` is a matrix of one element. */
GPU_RESULT Matrix *gpu_add(Gpu *gpu, Matrix *a, Matrix *b);
GPU_RESULT Matrix *gpu_sub(Gpu *gpu, Matrix *a, Matrix *b);
GPU_RESULT Matrix *gpu_matmul(Gpu *gpu, Matrix *a, Matrix *b);
GPU_RESULT Matrix *gpu_div(Gpu *gpu, Matrix *a, Matrix *scalar);
GPU_RESULT Matrix *gpu_add_bias(Gpu *gpu, Matrix *a, Matrix *scalar);
GPU_RESULT Matrix *gpu_mul_scalar(Gpu *gpu, Matrix *a, Matrix *scalar);
GPU_RESULT Matrix *gpu_exp(Gpu *gpu, Matrix *a);
GPU_RESULT Matrix *gpu_sum(Gpu *gpu, Matrix *a);

/* These work in either memory. `place` says where the operands are, and the result lands there too.
 * Axis 0 puts b below a; axis 1 puts it to the right. */
GPU_RESULT Matrix *gpu_concat(Gpu *gpu, Matrix *a, Matrix *b, size_t axis, Place place);
GPU_RESULT Matrix *gpu_row(Gpu *gpu, Matrix *a, size_t index, Place place);
GPU_RESULT Matrix *gpu_column(Gpu *gpu, Matrix *a, size_t index, Place place);
GPU_RESULT Matrix *gpu_copy(Gpu *gpu, Matrix *a, Place place);

/* These change `a` itself. Reshape needs it in SRAM. Only a release gives memory back. */
void gpu_transpose(Gpu *gpu, Matrix *a, Place place);
void gpu_reshape(Gpu *gpu, Matrix *a, size_t rows);
void gpu_release(Gpu *gpu, Matrix *a);

/* Runs both queues until they are empty. */
void gpu_run(Gpu *gpu);

/* These cost no cycles, and describe the matrix as of the last gpu_run. */
size_t matrix_rows(const Matrix *a);
size_t matrix_columns(const Matrix *a);
Place matrix_place(const Matrix *a);
/* Names the matrix for reports, with printf's formats, and returns it. */
GPU_PRINTF Matrix *matrix_name(Matrix *a, const char *format, ...);
/* Logs its name, shape and place, and in a practice run its values. */
void matrix_print(const Matrix *a);

/* The rest of this file tags each call with its line, for the report. */
#ifndef SIMULATOR_LIBRARY
// clang-format off
Gpu *gpu_at_line(Gpu *gpu, long line);
Rater *rater_at_line(Rater *rater, long line);
Matrix *matrix_at_line(const Matrix *a, long line);
#define rater_next_query(rater)    rater_next_query(rater_at_line(rater, __LINE__))
#define rater_commit(rater, ...)   rater_commit(rater_at_line(rater, __LINE__), __VA_ARGS__)
#define gpu_to_sram(gpu, ...)      gpu_to_sram(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_to_hbm(gpu, ...)       gpu_to_hbm(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_add(gpu, ...)          gpu_add(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_sub(gpu, ...)          gpu_sub(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_matmul(gpu, ...)       gpu_matmul(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_div(gpu, ...)          gpu_div(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_add_bias(gpu, ...)     gpu_add_bias(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_mul_scalar(gpu, ...)   gpu_mul_scalar(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_exp(gpu, ...)          gpu_exp(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_sum(gpu, ...)          gpu_sum(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_concat(gpu, ...)       gpu_concat(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_row(gpu, ...)          gpu_row(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_column(gpu, ...)       gpu_column(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_copy(gpu, ...)         gpu_copy(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_transpose(gpu, ...)    gpu_transpose(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_reshape(gpu, ...)      gpu_reshape(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_release(gpu, ...)      gpu_release(gpu_at_line(gpu, __LINE__), __VA_ARGS__)
#define gpu_run(gpu)               gpu_run(gpu_at_line(gpu, __LINE__))
#define matrix_rows(a)             matrix_rows(matrix_at_line(a, __LINE__))
#define matrix_columns(a)          matrix_columns(matrix_at_line(a, __LINE__))
#define matrix_place(a)            matrix_place(matrix_at_line(a, __LINE__))
#define matrix_name(a, ...)        matrix_name(matrix_at_line(a, __LINE__), __VA_ARGS__)
#define matrix_print(a)            matrix_print(matrix_at_line(a, __LINE__))
// clang-format on
#endif

#endif
