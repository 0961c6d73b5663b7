/* The instruction table: what each instruction needs, costs and yields. */
#ifndef SIM_INSTRUCTIONS_H
#define SIM_INSTRUCTIONS_H

#include <stdbool.h>

#include "sim/trace.h"

typedef enum { COMPUTE, TRANSFER, QUEUE_COUNT } QueueId;

/* Where the operands must be before the instruction can start. */
typedef enum { NEEDS_SRAM, NEEDS_PLACE, NEEDS_ANYWHERE } Needs;

/* What the instruction's cost factor is multiplied by. */
typedef enum { PER_ELEMENT, PER_PAIR, PER_BOTH, PER_COLUMN, PER_ROW, PER_CALL } CostBasis;

typedef enum {
  SHAPE_SAME,
  SHAPE_PAIRWISE,
  SHAPE_WITH_SCALAR,
  SHAPE_PRODUCT,
  SHAPE_SCALAR,
  SHAPE_JOINED,
  SHAPE_ROW,
  SHAPE_COLUMN,
  SHAPE_TRANSPOSED,
  SHAPE_RESHAPED,
} ShapeRule;

typedef struct {
  const char *name; /* C calls it gpu_NAME */
  const char *cxx_name;
  uint8_t operands;
  bool has_result; /* if not, it acts on its operand */
  uint8_t queue;   /* a QueueId */
  uint8_t needs;   /* a Needs */
  uint8_t basis;   /* a CostBasis */
  uint8_t shape;   /* a ShapeRule */
  uint16_t default_cost;
} Instruction;

extern const Instruction INSTRUCTIONS[INSTRUCTION_COUNT];

#endif
