// Comes before the first line of every C++ solution, and gives it an entry point.
#ifndef SIMULATOR_PRELUDE_HPP
#define SIMULATOR_PRELUDE_HPP

#include "simulator.hpp"

namespace attnjudge {

// The compiler instantiates this at the end of the file, so it sees whether there is a Test, even a
// static or inline one, and nothing has to be pasted after the student's last line.
template <class Rater>
void Enter(Rater &rater, sjtu::GpuSimulator &gpu, sjtu::MatrixMemoryAllocator &allocator) {
  if constexpr (requires { Test(rater, gpu, allocator); }) {
    Test(rater, gpu, allocator);
  } else {
    Calculate(rater.keys_, rater.values_, rater, gpu, allocator);
  }
}

extern "C" [[gnu::used]] inline void attnjudge_enter(sjtu::Rater &rater, sjtu::GpuSimulator &gpu,
                                                     sjtu::MatrixMemoryAllocator &allocator) {
  Enter(rater, gpu, allocator);
}

} // namespace attnjudge

#endif
