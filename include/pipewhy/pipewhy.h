#pragma once

#include "pipewhy/command_line.h"
#include "pipewhy/version.h"
