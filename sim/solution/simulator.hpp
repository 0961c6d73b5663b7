// The simulated GPU, with the C++ interface of the course exercise "Mini-Aidiv-N".
//
// Calling an instruction only queues it. Nothing happens until Run, which works through the compute
// queue and the transfer queue side by side. The last parameter of most calls, `Line`, fills itself
// in with the caller's line for the report; leave it out.
#ifndef SIMULATOR_HPP
#define SIMULATOR_HPP

#include <sys/types.h>

#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <map>
#include <queue>
#include <string>
#include <tuple>
#include <vector>

// Outside sjtu, so that it takes no name from a solution.
namespace attnjudge {
// Nothing converts to a Line, so a surplus argument still fails to compile.
struct Line {
  [[gnu::always_inline]] explicit Line(unsigned line) : number(line) {}
  unsigned number;
};
struct Access;
} // namespace attnjudge

#define SIMULATOR_LINE ::attnjudge::Line line = ::attnjudge::Line(__builtin_LINE())

namespace sjtu {

enum Position { kInGpuHbm, kInSharedMemory, kReleased };

class GpuSimulator;

// Destroying a matrix gives no GPU memory back; only ReleaseMatrix does.
class Matrix {
 public:
  Matrix(SIMULATOR_LINE); // NOLINT(google-explicit-constructor): `Matrix m = {}` must compile
  Matrix(size_t rows, size_t columns, SIMULATOR_LINE);
  // A fault: values written by the host would cost no cycles.
  Matrix(size_t rows, size_t columns, const std::vector<float> &values, GpuSimulator &gpu,
         SIMULATOR_LINE);
  Matrix(const Matrix &) = delete;
  Matrix &operator=(const Matrix &) = delete;
  ~Matrix();

  // These describe the matrix as of the last Run.
  Position GetPosition() const;
  size_t GetRowNum() const;
  size_t GetColumnNum() const;
  size_t GetSize() const;
  size_t GetDataIndex(size_t row, size_t column) const;

  // These write to the log. Values are shown in practice runs only.
  void Print(SIMULATOR_LINE) const;
  void PrintShape(SIMULATOR_LINE) const;

  // A fault on a matrix in HBM or SRAM; otherwise they do nothing.
  void Zero(SIMULATOR_LINE);
  void Rand(SIMULATOR_LINE);

 private:
  friend struct ::attnjudge::Access;
  Matrix(::attnjudge::Access *, uint32_t id, uint32_t name) : id_(id), name_(name) {}
  uint32_t id_, name_;
};

class MatrixMemoryAllocator {
 public:
  Matrix *Allocate(const std::string &name, SIMULATOR_LINE);
  Matrix *Allocate(const char *name = "", SIMULATOR_LINE);
  void Bind(Matrix *matrix, const std::string &name, SIMULATOR_LINE);
  std::string GetMatrixName(Matrix *matrix) const;
};

class GpuSimulator {
 public:
  // The transfer queue. A move does not wait for compute instructions that use its matrix.
  void MoveMatrixToGpuHbm(Matrix *a, SIMULATOR_LINE);
  void MoveMatrixToSharedMem(Matrix *a, SIMULATOR_LINE);

  // Arithmetic: operands and result are in SRAM. A `scalar` is a matrix of one element.
  void MatAdd(Matrix *a, Matrix *b, Matrix *result, SIMULATOR_LINE);
  void MatSub(Matrix *a, Matrix *b, Matrix *result, SIMULATOR_LINE);
  void MatMul(Matrix *a, Matrix *b, Matrix *result, SIMULATOR_LINE);
  void MatDiv(Matrix *a, Matrix *scalar, Matrix *result, SIMULATOR_LINE);
  void MatAddBias(Matrix *a, Matrix *scalar, Matrix *result, SIMULATOR_LINE);
  void MatMulNum(Matrix *a, Matrix *scalar, Matrix *result, SIMULATOR_LINE);
  void MatExp(Matrix *a, Matrix *result, SIMULATOR_LINE);
  void Sum(Matrix *a, Matrix *result, SIMULATOR_LINE);

  // `position` says where the operands are, and the result lands there too.
  void Concat(Matrix *a, Matrix *b, Matrix *result, size_t axis, Position position, SIMULATOR_LINE);
  void GetRow(Matrix *a, size_t index, Matrix *result, Position position, SIMULATOR_LINE);
  void GetColumn(Matrix *a, size_t index, Matrix *result, Position position, SIMULATOR_LINE);
  void Copy(Matrix *a, Matrix *result, Position position, SIMULATOR_LINE);

  // These change `a` itself.
  void Transpose(Matrix *a, Position position, SIMULATOR_LINE);
  void Reshape(Matrix *a, size_t rows, SIMULATOR_LINE);
  void ReleaseMatrix(Matrix *a, SIMULATOR_LINE);

  // With `debug` and an allocator, logs each instruction as it finishes.
  void Run(bool debug = false, const MatrixMemoryAllocator *allocator = nullptr, SIMULATOR_LINE);
};

class Rater {
 public:
  Matrix *GetNextQuery(SIMULATOR_LINE);
  // Ends the round at once, without running the queues. The answer must be in HBM by now.
  void CommitAnswer(Matrix &answer, SIMULATOR_LINE);
  // The figures come from the rater's own process, so there is nothing to print here.
  void PrintResult(const GpuSimulator &) const {}

  std::vector<Matrix *> keys_, values_;
};

// Yours to write. If you also define Test(Rater &, GpuSimulator &, MatrixMemoryAllocator &), that
// is called instead.
void Calculate(std::vector<Matrix *> keys, std::vector<Matrix *> values, Rater &rater,
               GpuSimulator &gpu, MatrixMemoryAllocator allocator);

} // namespace sjtu

#undef SIMULATOR_LINE

#endif
