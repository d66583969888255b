/* The hooks that let a recording of sockets and selectors replay without stored inputs. */
#pragma once

#include "agent/imports.h"

extern const struct import_table repeated_socket_imports;
