// The value and the gradients of each op of the table, computed in `f32`.
#include "common.cuh"
#include "element.cuh"
#include "primitives.cuh"
#include "map.cuh"
#include "table.cuh"

EACH_FORMULA(MAP_KERNEL, f32)
