<?xml version="1.0" encoding="UTF-8"?>
<!-- Synthetic: these populations do not exist. -->
<frequencies>
<marker><name>D3S1358</name>
  <origin name="EASTLAND" n="200">
    <frequency allele="12">3.860000e-03</frequency>
    <frequency allele="13">4.141000e-02</frequency>
    <frequency allele="14">4.455000e-02</frequency>
    <frequency allele="15">4.109300e-01</frequency>
    <frequency allele="16">2.586000e-01</frequency>
    <frequency allele="17">1.282800e-01</frequency>
    <frequency allele="18">8.844000e-02</frequency>
    <frequency allele="19">2.349000e-02</frequency>
    <frequency allele="20">4.400000e-04</frequency>
  </origin>
  <origin name="WESTLAND" n="200">
    <frequency allele="12">4.840000e-03</frequency>
    <frequency allele="13">4.061000e-02</frequency>
    <frequency allele="14">6.485000e-02</frequency>
    <frequency allele="15">3.378000e-01</frequency>
    <frequency allele="16">2.024500e-01</frequency>
    <frequency allele="17">2.184000e-01</frequency>
    <frequency allele="18">9.789000e-02</frequency>
    <frequency allele="19">3.236000e-02</frequency>
    <frequency allele="20">8.000000e-04</frequency>
  </origin>
</marker>
<marker><name>vWA</name>
  <origin name="EASTLAND" n="200">
    <frequency allele="12">5.300000e-03</frequency>
    <frequency allele="13">1.925000e-02</frequency>
    <frequency allele="14">7.458000e-02</frequency>
    <frequency allele="15">3.414400e-01</frequency>
    <frequency allele="16">1.779900e-01</frequency>
    <frequency allele="17">2.585100e-01</frequency>
    <frequency allele="18">9.019000e-02</frequency>
    <frequency allele="19">1.825000e-02</frequency>
    <frequency allele="20">1.249000e-02</frequency>
    <frequency allele="21">1.990000e-03</frequency>
  </origin>
  <origin name="WESTLAND" n="200">
    <frequency allele="12">3.620000e-03</frequency>
    <frequency allele="13">1.974000e-02</frequency>
    <frequency allele="14">1.097900e-01</frequency>
    <frequency allele="15">2.774700e-01</frequency>
    <frequency allele="16">2.416900e-01</frequency>
    <frequency allele="17">1.758900e-01</frequency>
    <frequency allele="18">1.199200e-01</frequency>
    <frequency allele="19">3.265000e-02</frequency>
    <frequency allele="20">1.699000e-02</frequency>
    <frequency allele="21">2.240000e-03</frequency>
  </origin>
</marker>
<marker><name>TH01</name>
  <origin name="EASTLAND" n="200">
    <frequency allele="5">4.600000e-03</frequency>
    <frequency allele="6">3.379000e-02</frequency>
    <frequency allele="7">1.788300e-01</frequency>
    <frequency allele="8">1.537700e-01</frequency>
    <frequency allele="8.3">5.225000e-02</frequency>
    <frequency allele="9">4.622000e-02</frequency>
    <frequency allele="9.3">4.435000e-01</frequency>
    <frequency allele="10">7.876000e-02</frequency>
    <frequency allele="11">8.290000e-03</frequency>
  </origin>
  <origin name="WESTLAND" n="200">
    <frequency allele="5">5.170000e-03</frequency>
    <frequency allele="6">2.618000e-02</frequency>
    <frequency allele="7">1.627200e-01</frequency>
    <frequency allele="8">1.996000e-01</frequency>
    <frequency allele="8.3">1.101400e-01</frequency>
    <frequency allele="9">7.631000e-02</frequency>
    <frequency allele="9.3">3.228900e-01</frequency>
    <frequency allele="10">8.941000e-02</frequency>
    <frequency allele="11">7.580000e-03</frequency>
  </origin>
</marker>
<marker><name>FGA</name>
  <origin name="EASTLAND" n="200">
    <frequency allele="17">1.190000e-03</frequency>
    <frequency allele="18">5.560000e-03</frequency>
    <frequency allele="19">2.177000e-02</frequency>
    <frequency allele="20">3.191000e-02</frequency>
    <frequency allele="20.2">2.331000e-02</frequency>
    <frequency allele="21">2.094500e-01</frequency>
    <frequency allele="21.2">1.097000e-02</frequency>
    <frequency allele="22">7.000000e-02</frequency>
    <frequency allele="22.2">6.259000e-02</frequency>
    <frequency allele="23">3.370600e-01</frequency>
    <frequency allele="23.2">3.106000e-02</frequency>
    <frequency allele="24">6.915000e-02</frequency>
    <frequency allele="24.2">6.128000e-02</frequency>
    <frequency allele="25">2.032000e-02</frequency>
    <frequency allele="26">1.018000e-02</frequency>
    <frequency allele="27">2.982000e-02</frequency>
    <frequency allele="28">2.950000e-03</frequency>
    <frequency allele="29">1.450000e-03</frequency>
  </origin>
  <origin name="WESTLAND" n="200">
    <frequency allele="17">1.930000e-03</frequency>
    <frequency allele="18">9.390000e-03</frequency>
    <frequency allele="19">1.460000e-02</frequency>
    <frequency allele="20">2.647000e-02</frequency>
    <frequency allele="20.2">2.601000e-02</frequency>
    <frequency allele="21">2.312700e-01</frequency>
    <frequency allele="21.2">1.680000e-02</frequency>
    <frequency allele="22">9.392000e-02</frequency>
    <frequency allele="22.2">1.076900e-01</frequency>
    <frequency allele="23">2.271700e-01</frequency>
    <frequency allele="23.2">2.901000e-02</frequency>
    <frequency allele="24">9.950000e-02</frequency>
    <frequency allele="24.2">4.463000e-02</frequency>
    <frequency allele="25">2.636000e-02</frequency>
    <frequency allele="26">1.635000e-02</frequency>
    <frequency allele="27">2.450000e-02</frequency>
    <frequency allele="28">1.910000e-03</frequency>
    <frequency allele="29">2.490000e-03</frequency>
  </origin>
</marker>
<marker><name>D21S11</name>
  <origin name="EASTLAND" n="200">
    <frequency allele="26">1.340000e-03</frequency>
    <frequency allele="27">4.820000e-03</frequency>
    <frequency allele="28">4.040000e-03</frequency>
    <frequency allele="28.2">1.220000e-03</frequency>
    <frequency allele="29">1.246500e-01</frequency>
    <frequency allele="29.2">2.118000e-02</frequency>
    <frequency allele="30">1.845000e-01</frequency>
    <frequency allele="30.2">6.719000e-02</frequency>
    <frequency allele="31">1.093300e-01</frequency>
    <frequency allele="31.2">4.801000e-02</frequency>
    <frequency allele="32">5.725000e-02</frequency>
    <frequency allele="32.2">7.799000e-02</frequency>
    <frequency allele="33">2.148800e-01</frequency>
    <frequency allele="33.2">2.267000e-02</frequency>
    <frequency allele="34">3.155000e-02</frequency>
    <frequency allele="34.2">9.210000e-03</frequency>
    <frequency allele="35">2.017000e-02</frequency>
  </origin>
  <origin name="WESTLAND" n="200">
    <frequency allele="26">1.020000e-03</frequency>
    <frequency allele="27">6.950000e-03</frequency>
    <frequency allele="28">6.780000e-03</frequency>
    <frequency allele="28.2">2.340000e-03</frequency>
    <frequency allele="29">1.565800e-01</frequency>
    <frequency allele="29.2">1.719000e-02</frequency>
    <frequency allele="30">1.850400e-01</frequency>
    <frequency allele="30.2">4.947000e-02</frequency>
    <frequency allele="31">1.518400e-01</frequency>
    <frequency allele="31.2">5.866000e-02</frequency>
    <frequency allele="32">7.522000e-02</frequency>
    <frequency allele="32.2">5.255000e-02</frequency>
    <frequency allele="33">1.485300e-01</frequency>
    <frequency allele="33.2">2.686000e-02</frequency>
    <frequency allele="34">3.358000e-02</frequency>
    <frequency allele="34.2">1.127000e-02</frequency>
    <frequency allele="35">1.612000e-02</frequency>
  </origin>
</marker>
<marker><name>TPOX</name>
  <origin name="EASTLAND" n="200">
    <frequency allele="6">2.390000e-03</frequency>
    <frequency allele="7">3.400000e-02</frequency>
    <frequency allele="8">9.444000e-02</frequency>
    <frequency allele="9">1.980800e-01</frequency>
    <frequency allele="10">4.069400e-01</frequency>
    <frequency allele="11">1.905900e-01</frequency>
    <frequency allele="12">6.784000e-02</frequency>
    <frequency allele="13">5.720000e-03</frequency>
  </origin>
  <origin name="WESTLAND" n="200">
    <frequency allele="6">4.600000e-03</frequency>
    <frequency allele="7">6.239000e-02</frequency>
    <frequency allele="8">1.087700e-01</frequency>
    <frequency allele="9">2.768000e-01</frequency>
    <frequency allele="10">3.149700e-01</frequency>
    <frequency allele="11">1.598000e-01</frequency>
    <frequency allele="12">6.754000e-02</frequency>
    <frequency allele="13">5.130000e-03</frequency>
  </origin>
</marker>
</frequencies>
