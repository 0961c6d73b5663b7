// A solution in the course's C++ style, which works one query row at a time.
#pragma once
#include "simulator.hpp"

namespace sjtu {

inline Matrix *Stack(GpuSimulator &gpu, Matrix *above, Matrix *below) {
  if (!above) return below;
  Matrix *both = new Matrix;
  gpu.Concat(above, below, both, 0, kInSharedMemory);
  gpu.ReleaseMatrix(above);
  gpu.ReleaseMatrix(below);
  return both;
}

void Calculate(std::vector<Matrix *> keys, std::vector<Matrix *> values, Rater &rater,
               GpuSimulator &gpu, MatrixMemoryAllocator allocator) {
  Matrix *k = nullptr, *v = nullptr;
  for (size_t i = 0; i < keys.size(); ++i) {
    Matrix *q = rater.GetNextQuery(), *answer = nullptr;
    for (Matrix *input : {keys[i], values[i], q}) gpu.MoveMatrixToSharedMem(input);
    k = Stack(gpu, k, keys[i]);
    v = Stack(gpu, v, values[i]);
    gpu.Transpose(k, kInSharedMemory);
    for (size_t r = 0; r < q->GetRowNum(); ++r) {
      Matrix row, scores, raised, total, weights;
      Matrix *mixed = allocator.Allocate("row_" + std::to_string(r));
      gpu.GetRow(q, r, &row, kInSharedMemory);
      gpu.MatMul(&row, k, &scores);
      gpu.MatExp(&scores, &raised);
      gpu.Sum(&raised, &total);
      gpu.MatDiv(&raised, &total, &weights);
      gpu.MatMul(&weights, v, mixed);
      for (Matrix *used : {&row, &scores, &raised, &total, &weights}) gpu.ReleaseMatrix(used);
      answer = Stack(gpu, answer, mixed);
    }
    gpu.Transpose(k, kInSharedMemory);
    gpu.MoveMatrixToGpuHbm(answer);
    gpu.Run();
    rater.CommitAnswer(*answer);
  }
}

void Test(Rater &rater, GpuSimulator &gpu, MatrixMemoryAllocator &allocator) {
  std::cout << "Test was called" << std::endl;
  Calculate(rater.keys_, rater.values_, rater, gpu, allocator);
  rater.PrintResult(gpu);
}

} // namespace sjtu
