#include "tests/backend/guarded_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <algorithm>
#include <map>

namespace guarded
{

constexpr size_t ARENA_BYTES = (size_t)32 << 30, ALIGNMENT = 256, PAGE = 4096;
constexpr size_t MOST_RUBBISH = 16 << 20; /* A huge block stays untouched, and so costs nothing. */
constexpr size_t FENCE = 256;             /* After each block, to show a write past its end. */
constexpr char RUBBISH = 0x7b;

static char *arena;
static size_t reached, in_use;
static int unlocked_count;
static auto &blocks = *new std::map<char *, size_t>; /* Never destroyed: tensors may be freed during exit. */

void require(bool condition, const char *rule)
{
    if (condition)
        return;
    fprintf(stderr, "test device: broken rule: %s\n", rule);
    abort();
}

static void protect(int access)
{
    require(mprotect(arena, (reached + PAGE - 1) / PAGE * PAGE, access) == 0, "mprotect works");
}

Unlocked::Unlocked()
{
    if (unlocked_count++ == 0)
        protect(PROT_READ | PROT_WRITE);
}

Unlocked::~Unlocked()
{
    if (--unlocked_count == 0)
        protect(PROT_NONE);
}

static size_t room_for(size_t size)
{
    return (size + FENCE + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static char *first_gap(size_t room)
{
    char *start = arena;
    for (const auto &[data, size] : blocks) {
        if ((size_t)(data - start) >= room)
            break;
        start = data + room_for(size);
    }
    return start;
}

void *allocate(size_t size)
{
    if (!arena)
        arena =
            (char *)mmap(nullptr, ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(arena != MAP_FAILED, "there is address space for the device");
    if (size > ARENA_BYTES)
        return nullptr;
    char *data = first_gap(room_for(size));
    const size_t end = (size_t)(data - arena) + room_for(size);
    if (end > ARENA_BYTES)
        return nullptr;
    reached = std::max(reached, end);
    blocks[data] = size;
    in_use += size;
    const Unlocked unlocked;
    memset(data, RUBBISH, std::min(size, MOST_RUBBISH));
    memset(data + size, RUBBISH, FENCE);
    return data;
}

bool release(void *data)
{
    const auto block = blocks.find((char *)data);
    if (block == blocks.end())
        return false;
    const Unlocked unlocked;
    const char *fence = block->first + block->second;
    require(std::count(fence, fence + FENCE, RUBBISH) == FENCE, "nothing is written past the end of a block");
    in_use -= block->second;
    blocks.erase(block);
    return true;
}

bool holds(const void *data, size_t size)
{
    auto block = blocks.upper_bound((char *)data);
    return block != blocks.begin() && (--block, (const char *)data + size <= block->first + block->second);
}

size_t bytes_in_use()
{
    return in_use;
}

} // namespace guarded
