#pragma once

#include "report/json.h"
#include "report/text.h"
