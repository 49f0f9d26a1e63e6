// Ordinary kernels, to check the warp model on compiled code. Sizes divide evenly, so that no warp has an
// edge to handle. Each has a workload per size beside this file.
#include <cuda_fp16.h>
#include <mma.h>

extern "C" {

__global__ void saxpy(float a, const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = a * x[i] + y[i];
}

__device__ __forceinline__ float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

__device__ __forceinline__ float warp_max(float value) {
  for (int step = 16; step > 0; step /= 2) value = fmaxf(value, __shfl_xor_sync(~0U, value, step));
  return value;
}

// Blocks of 256 threads; each thread adds 4 * rounds values.
__global__ void reduction(const float* in, float* out, int rounds) {
  __shared__ float partial[8];
  const unsigned stride = gridDim.x * blockDim.x;
  in += blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
#pragma unroll 1
  for (; rounds > 0; --rounds, in += 4 * stride) sum += in[0] + in[stride] + in[2 * stride] + in[3 * stride];
  partial[threadIdx.x / 32] = warp_sum(sum);
  __syncthreads();
  out[blockIdx.x] = warp_sum(partial[threadIdx.x % 8]) / 4;
}

// Five points; blocks of 32 x 8; the input has a border.
__global__ void stencil(const float* in, float* out, int width) {
  const int i = (blockIdx.y * 8 + threadIdx.y + 1) * width + blockIdx.x * 32 + threadIdx.x;
  out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

// Tiles of 32 x 32 through shared memory; blocks of 32 x 8.
__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  for (int row = 0; row < 32; row += 8) {
    tile[threadIdx.y + row][threadIdx.x] =
        in[(blockIdx.y * 32 + threadIdx.y + row) * n + blockIdx.x * 32 + threadIdx.x];
  }
  __syncthreads();
  for (int row = 0; row < 32; row += 8) {
    out[(blockIdx.x * 32 + threadIdx.y + row) * n + blockIdx.y * 32 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y + row];
  }
}

// Tiles of 32 x 32, one result per thread.
__global__ void sgemm(const float* a, const float* b, float* c, int n) {
  __shared__ float left[32][32];
  __shared__ float right[32][32];
  const int row = blockIdx.y * 32 + threadIdx.y;
  const int column = blockIdx.x * 32 + threadIdx.x;
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < n; k += 32) {
    left[threadIdx.y][threadIdx.x] = a[row * n + k + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(k + threadIdx.y) * n + column];
    __syncthreads();
    for (int i = 0; i < 32; ++i) sum += left[threadIdx.y][i] * right[i][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// Four warps make a tile of 64 x 64 from operands staged in padded shared memory. B is given transposed.
__global__ void tensor_gemm(const __half* a, const __half* b, float* c, int n) {
  using namespace nvcuda::wmma;
  constexpr int kPitch = 72;
  __shared__ __align__(16) __half left[64 * kPitch];
  __shared__ __align__(16) __half right[64 * kPitch];
  const int top = threadIdx.x / 64 * 32;
  const int side = threadIdx.x / 32 % 2 * 32;
  fragment<accumulator, 16, 16, 16, float> sum[2][2];
  for (auto& pair : sum) {
    for (auto& one : pair) fill_fragment(one, 0);
  }
#pragma unroll 1
  for (int k = 0; k < n; k += 64) {
    for (int i = 0; i < 4; ++i) {
      const int row = i * 16 + threadIdx.x / 8;
      const int column = threadIdx.x % 8 * 8;
      *reinterpret_cast<int4*>(left + row * kPitch + column) =
          *reinterpret_cast<const int4*>(a + (blockIdx.y * 64 + row) * n + k + column);
      *reinterpret_cast<int4*>(right + row * kPitch + column) =
          *reinterpret_cast<const int4*>(b + (blockIdx.x * 64 + row) * n + k + column);
    }
    __syncthreads();
    for (int step = 0; step < 64; step += 16) {
      fragment<matrix_a, 16, 16, 16, __half, row_major> x[2];
      fragment<matrix_b, 16, 16, 16, __half, col_major> y[2];
      for (int i = 0; i < 2; ++i) {
        load_matrix_sync(x[i], left + (top + i * 16) * kPitch + step, kPitch);
        load_matrix_sync(y[i], right + (side + i * 16) * kPitch + step, kPitch);
      }
      for (int i = 0; i < 4; ++i) mma_sync(sum[i / 2][i % 2], x[i / 2], y[i % 2], sum[i / 2][i % 2]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) {
    store_matrix_sync(c + (blockIdx.y * 64 + top + i / 2 * 16) * n + blockIdx.x * 64 + side + i % 2 * 16,
                      sum[i / 2][i % 2], n, mem_row_major);
  }
}

// One warp per row of 512.
__global__ void softmax(const float* in, float* out) {
  const unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 512 + threadIdx.x % 32;
  float values[16];
  float most = -INFINITY;
  for (int i = 0; i < 16; ++i) most = fmaxf(most, values[i] = in[first + i * 32]);
  most = warp_max(most);
  float sum = 0;
  for (float& value : values) sum += value = __expf(value - most);
  const float scale = __fdividef(1, warp_sum(sum));
  for (int i = 0; i < 16; ++i) out[first + i * 32] = values[i] * scale;
}

// All lanes of a warp follow the same random chain, from where its last launch stopped.
__global__ void pointer_chase(const unsigned* next, unsigned* place, int steps) {
  unsigned at = place[blockIdx.x];
#pragma unroll 1
  for (; steps > 0; --steps) at = next[at];
  place[blockIdx.x] = at;
}

}  // extern "C"
