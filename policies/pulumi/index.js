"use strict";

const { PolicyPack } = require("@pulumi/policy");
const { policies } = require("willjoin/policy");

module.exports = new PolicyPack("willjoin", { policies: policies() });
